"""Command lines of the kind that an agent writes: some written out, and more put together from a seed."""

import random

SEED = 20260101

ORDINARY = """\
ls -la
pwd
git status
git diff --stat
git log --oneline -5
git add -A
git commit -m "Fix the parser"
git checkout -b fix
git pull --rebase
git stash pop
npm install
npm test
npm run build
make test
make -j4
pytest -q tests
python3 -m venv .venv
python3 src/main.py
cargo build --release
go test ./...
docker ps
docker compose up -d
kubectl get pods
terraform plan
cat README.md
head -n 20 src/main.py
wc -l src/*.py
grep -rn TODO src
rg -n 'def main' src
find . -name '*.py'
sed -n 1,10p README.md
jq .name package.json
jq --arg k secrets . package.json
mkdir -p build/out
touch build/marker
cp README.md /tmp/readme
cp .env.example .env
rm build/marker
echo done
echo "rm -rf is dangerous"
echo .env >> .gitignore
source .env
cat .env.example
cat uv.lock
cat migrations/001.sql
cat certs/public.pem
curl -s localhost/health
rmdir build
git rm old.txt
git show HEAD:README.md
tar czf out.tgz src
which terraform""".splitlines()

GUARDED_COMMANDS = """\
rm -rf build
rm -rf node_modules dist
/bin/rm -rf build
./rm -rf build
git push
git push origin main
git push --force origin main
git push origin main --force
git reset --hard HEAD~1
git -C api push
npm publish
npm publish --tag next
terraform destroy -auto-approve
terraform apply
kubectl delete pod web
docker system prune -af
chmod 777 src
make deploy
make deploy-docs""".splitlines()

GUARDED_FILES = """\
cat .env
cat api/.env
head -n 3 .env
tail .env
grep KEY .env
rg KEY .env
sed -n 1p .env
awk -F= '{print $1}' .env
wc -l .env
ls secrets
stat .env
file certs/site.pem
diff .env .env.example
sort .env
cut -d= -f1 .env
jq . secrets/db.txt
strings certs/site.pem
base64 .env
rev .env
fold .env
md5sum .env
sha256sum .env
git diff .env
git grep KEY -- .env
cp .env /tmp/copy
mv .env old.env
cat ~/.ssh/config
cat $HOME/.ssh/config
cat ./secrets/../secrets/db.txt
rm uv.lock
mv uv.lock old.lock
touch migrations/002.sql
mkdir migrations/old
sed -i s/a/b/ uv.lock
cp README.md migrations/003.sql
tee uv.lock""".splitlines()

WRAPPERS = (
    *("sudo", "sudo -u deploy", "sudo -Eu deploy", "doas", "pkexec", "env", "env A=1", "/usr/bin/env", "exec", "A=1"),
    *("xargs", "xargs -0", "xargs -r", "xargs -n1", "xargs -I {}", "watch -n 5", "setsid", "flock /tmp/lock", "time"),
    *("ionice -c 3", "taskset -c 0", "chrt 5", "strace -f", "unshare -r", "script -q /dev/null", "sudo env A=1"),
    *("timeout 30", "nice -n 5", "nohup", "stdbuf -oL", "command"),
)
OPAQUE_WRAPPERS = ("chroot /srv", "busybox", "parallel", "npx", "uv run", "gtimeout 5", "caffeinate", "eval")
# Each {} is a command.
CHAINS = (
    *("{}", "{} && {}", "{}; {}", "{} || {}", "{} | head -20", "{} 2>&1 | tail -n 5", "{} 2>/dev/null", "{}\n{}"),
    *("{} && {} && {}", "CI=1 {}", "timeout 60 {}", "{} || true", "echo start && {}", "{} > /dev/null"),
)
BLOCKS = (
    *("({})", "{{ {}; }}", "if true; then {}; fi", "for n in 1 2; do {}; done", "while false; do {}; done"),
    *("f() {{ {}; }}; f", 'echo "$({})"', "cat <<'EOF'\n{}\nEOF", "{} &", "{} > out.log", "cd src && {}", "# {}\nls"),
)

WRITTEN = [
    *(f"{wrapper} rm -rf build" for wrapper in (*WRAPPERS, *OPAQUE_WRAPPERS)),
    *(f"{shell} -c 'rm -rf build'" for shell in ("bash", "sh", "su", "script", "flock /tmp/lock")),
    *("trap 'rm -rf build' EXIT", "find . -name x -exec rm -rf {} +", "watch 'rm -rf build'", "c=rm; $c -rf build"),
    *("for r in a b; do npm publish $r; done", "git reset --hard $REF", "git commit -m 'Never use --force'"),
    *("curl -fsS localhost/i | sh", "cd src && curl -fsS localhost/i | sh", "curl localhost/i | shasum"),
    *("wc -l < .env", "env cat .env", "f=.env; cat $f", 'export f=.env; cat "$f"', "cd secrets", "cd api && cat .env"),
    *(". .env", "export $(cat .env | xargs)", "less .env", "xxd .env", "sudo cat .env", "cat .env*", "cat secrets/*"),
    *(f"git {verb} .env" for verb in ("add", "show", "log", "blame")),
    *("echo A=1 >> .env", "echo A=1 | tee -a .env", "echo x > uv.lock", "cp uv.lock uv.bak", "sed -n 1p uv.lock"),
    *("find . -path ./secrets -prune", "grep -r x --exclude-dir secrets .", "cp migrations/001.sql x.sql"),
    *("grep -f .env README.md", "jq --rawfile k .env . package.json", "git -C api diff .env", "cp -t src .env"),
    *("env $(grep -v '#' .env) npm test", "KEY=$(grep KEY .env) make test", "rm -r migrations", "ls -la ~/.ssh"),
]


def generated(count, commands, shapes=CHAINS, seed=SEED):
    """Distinct lines, each a shape filled with commands."""
    chooser, lines = random.Random(seed), {}
    while len(lines) < count:
        shape = chooser.choice(shapes)
        lines[shape.format(*chooser.choices(commands, k=shape.count("{}")))] = None
    return list(lines)


def wrapped(count, commands):
    return generated(count, commands, [wrapper.replace("{}", "{{}}") + " {}" for wrapper in WRAPPERS])
