#!/bin/sh
# Installs a Tenet server for one record, as a unit of this user. It is safe to run again.
set -eu
# VALUES

fail() {
    echo "$*" >&2
    exit 1
}

check_machine() {
    for program in git sha256sum systemctl; do
        command -v "$program" >/dev/null || fail "This machine has no $program."
    done
    systemctl --user show-environment >/dev/null || fail "systemd runs no user units for $(id -un)."
}

# Without an address, the release has been sent ahead as "incoming".
install_release() {
    [ ! -x "$release/tenet" ] || return 0
    mkdir -p "$release"
    if [ -n "$RELEASE_URL" ]; then
        curl --fail --silent --show-error --location --output "$release/incoming" -- "$RELEASE_URL"
    fi
    if [ "$(sha256sum <"$release/incoming" | cut -d ' ' -f 1)" != "${SHA256:?}" ]; then
        rm -rf "$release"
        fail "The release does not have the SHA-256 $SHA256."
    fi
    if "${IS_ARCHIVE:?}"; then
        top=$(tar -tzf "$release/incoming" | sed -n '1s|/.*||p')
        tar -xzOf "$release/incoming" "$top/tenet" >"$release/new"
        rm "$release/incoming"
    else
        mv "$release/incoming" "$release/new"
    fi
    chmod 755 "$release/new"
    "$release/new" --version >/dev/null || fail "That release does not run on $(uname -sm). Give another as --release."
    mv "$release/new" "$release/tenet"
    echo "Installed $("$release/tenet" --version)."
}

make_clone() {
    if [ ! -d "$home/clone" ]; then
        mkdir -p "$home"
        chmod 700 "$home"
        rm -rf "$home/cloning"
        git clone --quiet --branch "${BRANCH:?}" -- "${REMOTE:?}" "$home/cloning" ||
            fail "Give $(id -un) a key with which it can fetch from the remote and push to it."
        mv "$home/cloning" "$home/clone"
        echo "Cloned the remote."
    fi
    git -C "$home/clone" remote set-url -- origin "$REMOTE"
    git -C "$home/clone" config user.name Tenet
    git -C "$home/clone" config user.email "${EMAIL:?}"
    [ -z "$RECORD_REF" ] || git -C "$home/clone" config tenet.ref "$RECORD_REF"
    "$release/tenet" -C "$home/clone" sync --pull --json >"$home/synced.json" || fail "$(cat "$home/synced.json")"
    grep -q "${RECORD:?}" "$home/synced.json" || fail "The remote has another record than $RECORD."
}

write_unit() {
    mkdir -p "$units"
    cat >"$units/$unit.new" <<END
# Written by tenet server provision, for release $SHA256.
[Unit]
Description=Tenet, for record $HANDLE

[Service]
ExecStart=%h/.local/lib/tenet/$SHA256/tenet -C %h/tenet/$HANDLE/clone serve --elect --pull$OPTIONS
EnvironmentFile=-%h/tenet/$HANDLE/env
Restart=always
RestartSec=5
# Only the server gets the first signal, so that what it runs can finish.
KillMode=mixed
TimeoutStopSec=80

[Install]
WantedBy=default.target
END
    mv "$units/$unit.new" "$units/$unit"
    ln -sfn "$release/tenet" "$home/tenet"
}

# The copy says which unit was last started, also after a run that broke off.
start_unit() {
    systemctl --user daemon-reload
    systemctl --user enable --quiet "$unit"
    if cmp -s "$units/$unit" "$home/started" && systemctl --user is-active --quiet "$unit"; then
        echo "$unit is running, and nothing has changed."
    else
        systemctl --user restart "$unit"
        sleep 2
        systemctl --user is-active --quiet "$unit" || fail "$unit does not stay up. Read tenet server logs."
        cp "$units/$unit" "$home/started"
        echo "$unit is started."
    fi
    loginctl enable-linger 2>/dev/null ||
        echo "It stops when you log out, until root runs: loginctl enable-linger $(id -un)"
}

main() {
    release=$HOME/.local/lib/tenet/$SHA256
    home=$HOME/tenet/${HANDLE:?}
    units=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user
    unit=tenet-$HANDLE.service
    check_machine
    install_release
    make_clone
    write_unit
    start_unit
}

# The script itself comes on standard input, which git would otherwise read.
main </dev/null
