"use strict";

const PAGE_SIZE = 100;
const data = JSON.parse(document.getElementById("data").textContent);
const [search, statusChoice, reasonChoice, list, more, count] =
  ["search", "status", "reason", "list", "more", "count"].map((id) => document.getElementById(id));

let pinned = null;
let matching = [];

// Control and direction characters are spelt out, so that one name cannot pass for another.
const printable = (text) => text.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0).toString(16)}}`);

// The only way anything gets onto the page. A string becomes a text node, never markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? printable(child) : child)));
  return node;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const badge = (kind, label) => element("span", `badge ${kind}`, label);

function unpack(positions) {
  const finding = Object.fromEntries(data.fields.map((field, index) => [field, data.texts[positions[index]]]));
  return { ...finding, lost: Boolean(positions.at(-1)) };
}

for (const host of data.hosts) {
  for (const user of host.users) user.findings = user.findings.map(unpack);
  const findings = host.users.flatMap((user) => user.findings);
  host.reasons = new Set(findings.map((finding) => finding.reason + (finding.lost ? "!" : "")));
  host.words = [
    host.name,
    host.error,
    ...host.users.flatMap((user) => [user.name, user.home, user.error]),
    ...findings.flatMap((finding) => [finding.name, finding.reason]),
  ].join("\n").toLowerCase();
}

function outcomeBar(host) {
  const totals = new Map(["migrated", "adapted", "held", "conflict", "unsupported", "invalid"].map((it) => [it, 0]));
  for (const resource of host.users.flatMap((user) => Object.values(user.resources))) {
    for (const [outcome, kinds] of Object.entries(resource.outcomes)) {
      totals.set(outcome, totals.get(outcome) + sum(Object.values(kinds)));
    }
  }
  const parts = [...totals].filter(([, number]) => number).map(([outcome, number]) => {
    const part = Object.assign(element("span", outcome), { title: `${number} ${outcome}` });
    part.style.flexGrow = number;
    return part;
  });
  return element("span", "bar", ...parts);
}

function whatMoves([name, { outcomes, changed }]) {
  const arrived = sum([outcomes.migrated, outcomes.adapted].flatMap((kinds) => Object.values(kinds ?? {})));
  if (!arrived && !changed) return null;
  return element("span", "chip", name, arrived && element("b", "", String(arrived)), changed && element("em", "", "changes"));
}

function findingRow(finding) {
  const release = finding.option && finding.option !== "policy" && element("code", "", `agy_migrate_${finding.option}=true`);
  return element("tr", "",
    element("td", "", finding.lost ? badge("failed", "lost guardrail") : badge(finding.outcome, finding.outcome)),
    element("td", "", element("p", "", finding.name), element("p", "quiet", `${finding.resource} · ${finding.kind}`)),
    element("td", "",
      element("p", "", `${finding.detail} `, release),
      element("p", "quiet", [finding.reason, finding.source].filter(Boolean).join(" · "))));
}

function userPanel(user) {
  const review = user.review?.undecided && `${counted(user.review.undecided, "allow rule")} to review: `;
  const findings = element("table", "findings");
  for (const finding of user.findings) findings.append(findingRow(finding));
  return element("div", "user",
    element("h3", "", user.name, badge(user.status, data.labels[user.status]), element("span", "quiet", user.home)),
    user.error && element("p", "alert", user.error),
    user.doctor && element("p", "", user.doctor.summary, user.doctor.version && ` agy ${user.doctor.version}.`),
    element("p", "chips", ...Object.entries(user.resources).map(whatMoves)),
    review && element("p", "", review, element("code", "", user.review.proposed)),
    ...user.projects.map((it) => element("p", "", element("code", "", `agy --project ${it.id}`), ` ${it.path}`)),
    findings);
}

function hostRow(host) {
  const changes = sum(host.users.map((user) => user.change_count));
  const row = element("details", "host", element("summary", "",
    element("strong", "", host.name),
    badge(host.status, data.labels[host.status]),
    element("span", "quiet", host.users.map((user) => user.name).join(", ")),
    outcomeBar(host),
    element("span", "quiet number", changes && counted(changes, "change")),
    element("span", "quiet number", host.wave && `wave ${host.wave}`)));
  const note = host.error ?? (host.users.length ? "" : `No user to show: ${data.labels[host.status]}.`);
  const fill = () => row.append(element("p", host.error ? "alert" : "quiet", note), ...host.users.map(userPanel));
  row.addEventListener("toggle", fill, { once: true });
  row.open = matching.length === 1;
  return row;
}

function showMore() {
  list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE_SIZE).map(hostRow));
  more.hidden = list.childElementCount === matching.length;
}

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/);
  matching = data.hosts.filter((host) =>
    (!pinned || pinned.has(host.name)) &&
    (!statusChoice.value || host.status === statusChoice.value) &&
    (!reasonChoice.value || host.reasons.has(reasonChoice.value)) &&
    words.every((word) => host.words.includes(word)));
  count.value = `${matching.length.toLocaleString("en")} of ${counted(data.hosts.length, "host")}`;
  list.replaceChildren();
  showMore();
}

function chooseOnly({ status = "", reason = "", hosts }) {
  [search.value, statusChoice.value, reasonChoice.value] = ["", status, reason];
  pinned = hosts ? new Set(JSON.parse(hosts)) : null;
  applyFilters();
  document.getElementById("hosts").scrollIntoView();
}

for (const button of document.querySelectorAll("[data-status], [data-reason], [data-hosts], #clear")) {
  button.addEventListener("click", () => chooseOnly(button.dataset));
}
for (const control of [search, statusChoice, reasonChoice]) {
  control.addEventListener("input", () => {
    pinned = null;
    applyFilters();
  });
}
more.addEventListener("click", showMore);
applyFilters();
