#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# collect.sh BUILD [SENDERS [UPDATES]]: runs a collector under senders.c's load. It
# fails if an update is lost, or if the collector's memory reaches the limit.

set -euo pipefail
build=$1 senders=${2:-200} updates=${3:-60}
limit_mib=100

# Not in /tmp, where a sync may cost nothing.
folder=$(mktemp -d "$build/bench-collect.XXXXXX")
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$folder"' EXIT

mkfifo "$folder/ready"
"$build/profbuf" collect --listen 127.0.0.1:0 -o "$folder/runs" >"$folder/ready" 2>"$folder/log" &
collector=$!
if ! read -r _ _ address <"$folder/ready" ||
	! "$build/selftests/bench/senders" "$address" "$folder/runs" "$senders" "$updates"; then
	tail "$folder/log" >&2
	exit 1
fi

awk -v hz="$(getconf CLK_TCK)" '{ printf "collector CPU:  %.1f s\n", ($14 + $15) / hz }' \
	"/proc/$collector/stat"
awk -v limit="$limit_mib" '/^VmHWM/ {
	printf "peak RSS:       %.1f MiB (limit %d)\n", $2 / 1024, limit
	exit $2 / 1024 >= limit
}' "/proc/$collector/status"
