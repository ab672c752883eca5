"use strict";

const PAGE_SIZE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [list, more, count, active] = ["list", "more", "count", "active"].map(byId);
const controls = { q: byId("search"), status: byId("status"), reason: byId("reason") };

let matching = [];

// Control and direction characters are spelt out, so that one name cannot pass for another. Line breaks stay.
const printable = (text) => text.replace(/(?!\n)[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0).toString(16)}}`);

// The only way anything gets onto the page. A string becomes a text node, never markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? printable(child) : child)));
  return node;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const badge = (kind, label) => element("span", `badge ${kind}`, label);
const texts = (positions) => positions.map((position) => data.texts[position]);

function age(time) {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 60000));
  const [size, unit] = minutes < 60 ? [1, "minute"] : minutes < 2880 ? [60, "hour"] : [1440, "day"];
  return minutes ? `${counted(Math.floor(minutes / size), unit)} ago` : "just now";
}

function findingsOf(user) {
  return user.findings.map((positions) => ({
    ...Object.fromEntries(data.fields.map((field, index) => [field, data.texts[positions[index]]])),
    lost: Boolean(positions.at(-1)),
  }));
}

// All that the page can show of a host. Made at the first search.
function wordsOf(host) {
  host.words ??= [
    host.name, host.hostname, host.error, host.label, host.stage, host.wave && `wave ${host.wave}`,
    host.lost && "lost guardrails",
    ...host.users.flatMap((user) => [
      user.name, user.home, user.error, user.label, user.health, user.review?.proposed, ...user.changed,
      ...user.projects.flatMap((project) => [project.id, project.path]),
      ...texts([...Object.values(user.moved), ...Object.values(user.uses)].flat()),
      ...texts([...new Set(user.findings.flatMap((positions) => positions.slice(0, -1)))]),
    ]),
  ].filter(Boolean).join("\n").toLowerCase();
  return host.words;
}

// For each name in the address: how it reads as a chip, and the test of a host.
const FILTERS = {
  status: [(value) => value, (value) => (host) => Object.hasOwn(host.labels, value)],
  stage: [(value) => value, (value) => (host) => host.reached.includes(value)],
  follow: [() => "to follow up", () => (host) => host.follow_up],
  reason: [(value) => value.replace("!", " (lost guardrail)"), (value) => {
    const reason = data.fields.indexOf("reason");
    return (host) => host.users.some((user) => user.findings.some((it) => data.texts[it[reason]] + (it.at(-1) ? "!" : "") === value));
  }],
  error: [(value) => byId(`error-${value}`)?.textContent ?? "unknown error", (value) => {
    const names = new Set(data.groups[Number(value)]);
    return (host) => names.has(host.name);
  }],
  uses: [(value) => `uses ${value.slice(value.indexOf(":") + 1)}`, (value) => {
    const [kind, position] = [value.split(":")[0], data.texts.indexOf(value.slice(value.indexOf(":") + 1))];
    return (host) => host.users.some((user) => Object.hasOwn(user.uses, kind) && user.uses[kind].includes(position));
  }],
  q: [(value) => `“${value}”`, (value) => {
    const query = value.trim().toLowerCase();
    // "failed" means the status, and not every "Failed to connect".
    if (query === "failed" || data.hosts.some((host) => Object.hasOwn(host.labels, query))) return FILTERS.status[1](query);
    return (host) => query.split(/\s+/).every((word) => wordsOf(host).includes(word));
  }],
};

function outcomeBar(host) {
  const parts = ["migrated", "adapted", "held", "conflict", "unsupported", "invalid"].map((outcome) => {
    const number = sum(host.users.map((user) => user.outcomes[outcome] ?? 0));
    const part = Object.assign(element("span", outcome), { title: `${number} ${outcome}` });
    part.style.flexGrow = number;
    return number && part;
  });
  return element("span", "bar", ...parts);
}

function findingRow(finding) {
  return element("tr", "",
    element("td", "", finding.lost ? badge("failed", "lost guardrail") : badge(finding.outcome, finding.outcome)),
    element("td", "", element("p", "", finding.name), element("p", "quiet", `${finding.resource} · ${finding.kind}`)),
    element("td", "",
      element("p", "", `${finding.detail} `, finding.remedy && element("code", "", finding.remedy)),
      element("p", "quiet", [finding.reason, finding.source].filter(Boolean).join(" · "))));
}

function userPanel(user) {
  const review = user.review?.undecided && `${counted(user.review.undecided, "allow rule")} to review: `;
  const moved = Object.entries(user.moved).map(([kind, names]) =>
    element("p", "chips", element("span", "quiet", `${kind}s`), ...texts(names).map((name) => element("span", "chip", name))));
  const changes = `${counted(user.change_count, "change")} ${user.planned ? "planned" : "made"}, in ${user.changed.join(", ")}.`;
  const findings = element("table", "findings");
  for (const finding of findingsOf(user)) findings.append(findingRow(finding));
  return element("div", "user",
    element("h3", "", user.name, badge(user.status, user.label), element("span", "quiet", [user.home, age(user.recorded)].filter(Boolean).join(" · "))),
    user.error && element("p", "alert", user.error),
    user.health && element("p", "", user.health),
    user.change_count && element("p", "", changes),
    moved.length && element("div", "moved", element("b", "", user.stage === "planned" ? "Would migrate" : "Migrates to agy"), ...moved),
    review && element("p", "", review, element("code", "", user.review.proposed)),
    ...user.projects.map((it) => element("p", "", element("code", "", `agy --project ${it.id}`), ` ${it.path}`)),
    findings);
}

function hostRow(host) {
  const changes = sum(host.users.map((user) => (user.recorded === host.recorded ? user.change_count : 0)));
  const row = element("details", "host", element("summary", "",
    element("strong", "", host.name),
    element("span", "chips", badge(host.status, host.label), host.lost && badge("failed", counted(host.lost, "lost guardrail"))),
    element("span", "quiet", host.users.map((user) => user.name).join(", ")),
    outcomeBar(host),
    element("span", "quiet", host.stage?.replace("_", " ")),
    element("span", "quiet number", changes && counted(changes, "change")),
    Object.assign(element("span", "quiet number", age(host.recorded)), { title: host.recorded })));
  const about = [host.hostname, host.wave && `wave ${host.wave}`, !host.users.length && host.label].filter(Boolean).join(" · ");
  const fill = () => row.append(element("p", "quiet", about), element("p", "alert", host.error), ...host.users.map(userPanel));
  row.addEventListener("toggle", fill, { once: true });
  row.open = matching.length === 1;
  return row;
}

function showMore() {
  list.append(...matching.slice(list.childElementCount, list.childElementCount + PAGE_SIZE).map(hostRow));
  more.hidden = list.childElementCount === matching.length;
}

// The address holds the view, and everything is drawn from it.
const currentView = () => new URLSearchParams(location.hash.slice(1));

function draw() {
  const view = currentView();
  const filters = [...view].filter(([name, value]) => Object.hasOwn(FILTERS, name) && value);
  const tests = filters.map(([name, value]) => FILTERS[name][1](value));
  matching = data.hosts.filter((host) => tests.every((test) => test(host)));
  for (const [name, control] of Object.entries(controls)) control.value = view.get(name) ?? "";
  active.replaceChildren(...filters.map(([name, value]) => {
    const chip = Object.assign(element("button", "chip", FILTERS[name][0](value), " ×"), { title: "Remove this filter" });
    Object.assign(chip.dataset, { filter: name, value: "" });
    return chip;
  }));
  count.value = `${matching.length.toLocaleString("en")} of ${counted(data.hosts.length, "host")}`;
  list.replaceChildren();
  showMore();
}

function change(name, value) {
  const view = name ? currentView() : new URLSearchParams();
  // One search is one step back, however many keys it took.
  const step = name === "q" && view.has("q") ? "replaceState" : "pushState";
  if (value) view.set(name, value);
  else view.delete(name);
  history[step](null, "", `#${view}`);
  draw();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-filter]");
  if (!button) return;
  change(button.dataset.filter, button.dataset.value);
  byId("hosts").focus({ preventScroll: true });
  byId("hosts").scrollIntoView();
});
for (const [name, control] of Object.entries(controls)) control.addEventListener("input", () => change(name, control.value));
more.addEventListener("click", showMore);
addEventListener("popstate", draw);
addEventListener("pageshow", draw);
