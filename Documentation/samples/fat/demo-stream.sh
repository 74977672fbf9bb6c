#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# demo-stream.sh VERSION FOLDER: coverage of the FAT file system, from a guest that
# streams it to the host and then crashes. The arguments are those of demo.sh.

set -euo pipefail

# shellcheck source=Documentation/samples/fat/prepare.sh
source "$(dirname "$0")/prepare.sh"

# The capture is read while it grows, and may end in the middle of an update.
progress() {
	{ profbuf inspect --json runs/lab.pbuf 2>/dev/null || true; } | jq -r '
		select(.images | length > 0) | .images |
		"\(map(.not_zero) | add) of \(map(.counters) | add) counters hit, \(map(.calls) | add) calls in vfat"'
}

heading "Starting a collector, with TLS"
profbuf keygen -o lab.key
exec 3< <(exec profbuf collect --listen 127.0.0.1:0 --key lab.key -o runs)
collector=$!
trap 'kill "$collector" ${vm-}' EXIT
read -r _ _ address <&3
echo "It listens on $address."

heading "Streaming from a guest over a virtual NIC, until the guest panics"
# The guest reaches nothing but the collector. It never reads /dev/profbuf, and its
# sender gets no chance to finish.
profbuf vm "${guest[@]}" --module virtio_net --file lab.key --allow-bugs -o guest \
	--qemu-arg -nic --qemu-arg "user,model=virtio-net-pci,restrict=on,guestfwd=tcp:10.0.2.100:7450-cmd:socat - TCP:$address" \
	-- sh -ec '
		ip address add 10.0.2.15/24 dev eth0
		ip link set eth0 up
		profbuf start --calls vfat >/dev/null
		profbuf stream --to 10.0.2.100:7450 --key lab.key --name lab --interval 250ms &
		./workload.sh
		sleep 2
		echo c >/proc/sysrq-trigger' &
vm=$!
shown=
while kill -0 "$vm" 2>/dev/null; do
	sleep 1
	now=$(progress)
	[ ! "$now" ] || [ "$now" = "$shown" ] || echo "On the host: $now"
	shown=$now
done
wait "$vm"
unset vm
grep -m 1 'Kernel panic' guest/console.log

heading "Extracting what arrived before the crash"
profbuf extract -o out runs/lab.pbuf
gcovr --root fat --filter fat/ out/gcda | cut -c 1-64

echo
echo "Capture: $PWD/runs/lab.pbuf"
