#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL server, whose URL is in GEOBIAS_TEST_POSTGRES:
#
#   scripts/with_postgres.sh .venv/bin/pytest tests/store
set -euo pipefail

if [ $# -eq 0 ]; then
  echo "Usage: $0 COMMAND [ARGUMENT]..." >&2
  exit 2
fi

# Debian keeps the server's programs off the PATH.
initdb=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
[ -x "$initdb" ] || initdb=$(command -v initdb) || {
  echo "PostgreSQL is not installed. On Debian or Ubuntu: apt-get install postgresql" >&2
  exit 1
}
bin=$(dirname "$initdb")

folder=$(mktemp -d /tmp/geobias-postgres.XXXXXX)
as_owner() {
  if [ "$(id -u)" -eq 0 ]; then # The server refuses to run as root.
    (cd "$folder" && runuser -u postgres -- "$@")
  else
    "$@"
  fi
}
stop() {
  as_owner "$bin/pg_ctl" -D "$folder/data" -m immediate stop >/dev/null 2>&1 || true
  rm -rf "$folder"
}
trap stop EXIT

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
echo "$password" >"$folder/password"
[ "$(id -u)" -ne 0 ] || chown -R postgres "$folder"

as_owner "$initdb" -D "$folder/data" -U geobias --pwfile "$folder/password" -A scram-sha-256 \
  -E UTF8 --no-locale --no-sync >/dev/null
as_owner "$bin/pg_ctl" -D "$folder/data" -l "$folder/log" -w start \
  -o "-h 127.0.0.1 -p $port -k $folder -c fsync=off" >/dev/null || {
  cat "$folder/log" >&2
  exit 1
}

GEOBIAS_TEST_POSTGRES="postgresql://geobias:$password@127.0.0.1:$port/postgres" "$@"
