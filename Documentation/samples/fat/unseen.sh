#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Another volume and other files than those of workload.sh: a logger that keeps a few
# large files and an index. Prints the nanoseconds that it took, which under
# "profbuf vm --icount" are instructions.

set -eu

now() {
	awk '/^now at/ { print $3; exit }' /proc/timer_list
}

truncate -s 200M /tmp/fat.img
mkdosfs /tmp/fat.img >/dev/null
seq 400000 >/tmp/log

start=$(now)
mount -t vfat -o loop /tmp/fat.img /mnt
mkdir /mnt/index
for day in 1 2 3 4; do
	cp /tmp/log "/mnt/day-$day.log"
	fallocate -l 20M "/mnt/day-$day.reserve"
	for entry in $(seq 60); do
		echo "$entry" >"/mnt/index/day $day, entry $entry"
	done
done
rm /mnt/*.reserve
umount /mnt

mount -t vfat -o loop /tmp/fat.img /mnt
df /mnt >/dev/null
cmp /tmp/log /mnt/day-3.log
[ "$(cat "/mnt/index/day 4, entry 42")" = 42 ]
rm -r /mnt/index /mnt/*.log
umount /mnt
echo $(($(now) - start))
