"""The shell script that agy starts. It is text here because Ansible sends only Python files to a host."""

from __future__ import annotations

STARTER = r"""# Runs the hook dispatcher or the MCP launcher with any Python 3.9 or newer.
# Variables have a prefix so that none of the user's own is overwritten.
agy_folder=${0%/*}
agy_boot=$agy_folder/@CODE@/boot.py
[ -r "$agy_boot" ] || exit 1

usable() {
    case $1 in /*) [ -x "$1" ] || return ;; *) return 1 ;; esac
    # On a Mac this is a stub, which may open an installer. The Python behind it is listed below.
    if [ "$1" = /usr/bin/python3 ] && [ -x /usr/bin/xcode-select ]; then return 1; fi
    # Asking for sys.executable gets us past a version manager's slow shim next time.
    agy_python=$("$1" -I -S -c 'import _json, select, sys; sys.version_info < (3, 9) or print(sys.executable)' \
        </dev/null 2>/dev/null) && [ -x "$agy_python" ]
}

search() {
    agy_hint=
    { IFS= read -r agy_hint <"$agy_folder/python"; } 2>/dev/null
    for agy_try in "$agy_hint" /usr/bin/python3 /opt/homebrew/bin/python3 /usr/local/bin/python3 \
        /Library/Developer/CommandLineTools/usr/bin/python3 \
        /Applications/Xcode.app/Contents/Developer/usr/bin/python3; do
        usable "$agy_try" && return
    done
    agy_rest=$PATH:/usr/bin:/usr/local/bin:/opt/homebrew/bin:
    while [ -n "$agy_rest" ]; do
        agy_bin=${agy_rest%%:*} agy_rest=${agy_rest#*:}
        for agy_try in "$agy_bin"/python3 "$agy_bin"/python3.9 "$agy_bin"/python3.[1-9][0-9]; do
            usable "$agy_try" && return
        done
    done
    for agy_try in "$HOME"/.pyenv/versions/* "$HOME"/.asdf/installs/python/* \
        "$HOME"/.local/share/mise/installs/python/* "$HOME"/.local/share/uv/python/*; do
        usable "$agy_try/bin/python3" && return
    done
    return 1
}

agy_python=
{ IFS= read -r agy_python <"$agy_folder/scratch/python"; } 2>/dev/null
# A hook's status shows whether Python works, so the remembered one needs no trial run.
if [ "$1" != launcher ] && [ "$1" != relay ] && [ "$1" != status ] && [ -x "$agy_python" ]; then
    "$agy_python" -I -S "$agy_boot" "${LC_CTYPE-}" "$@"
    [ $? != @ANSWERED@ ] || exit @ANSWERED@
    # If Python itself is sound, the hook may have run, and must not run again.
    if usable "$agy_python"; then exit 1; fi
fi
if ! usable "$agy_python"; then
    search || { echo "agy-migrate: the $1 needs Python 3.9 or newer, and none was found" >&2; exit 1; }
    (umask 077 && printf '%s\n' "$agy_python" >"$agy_folder/scratch/python") 2>/dev/null
fi
exec "$agy_python" -I -S "$agy_boot" "${LC_CTYPE-}" "$@"
"""
