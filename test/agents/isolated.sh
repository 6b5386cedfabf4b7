#!/bin/sh
# Runs a command in a new network namespace that has only loopback. If none can be made, the command does not run.
set -eu
PATH="$PATH:/usr/sbin:/sbin"
[ "$(id -u)" = 0 ] || as_root=--map-root-user
exec unshare --net ${as_root-} sh -c 'ip link set lo up && exec "$@"' sh "$@"
