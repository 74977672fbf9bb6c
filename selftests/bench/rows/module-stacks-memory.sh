#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The memory that profbuf.ko holds after an hour's worth of samples at 250 Hz, with the waits that
# come with them, against a minute's worth. Nobody reads a capture meanwhile.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

# What profbuf holds is what the kernel gets back when it is unloaded.
in_guest() {
	in_use() {
		sleep 1 # for what RCU frees
		for cache in /sys/kernel/slab/kmalloc-*; do echo 1 >"$cache/shrink"; done
		echo 1 >/proc/sys/vm/stat_refresh
		awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { sum += $2 } END { print sum }' /proc/meminfo
	}

	truncate -s 36M /tmp/disk
	mkdosfs /tmp/disk >/dev/null
	rmmod profbuf
	for run in minute:0.75 hour:45; do
		insmod /lib/modules/profbuf.ko
		mount -t vfat -o loop /tmp/disk /mnt
		profbuf start --samples --waits --rate 20000 fat vfat
		(cd /mnt && /work/files "${run#*:}" >/dev/null)
		profbuf stop
		umount /mnt
		cat /dev/profbuf >"out/${run%:*}.pbuf"
		before=$(in_use)
		rmmod profbuf
		echo "${run%:*} $((before - $(in_use)))"
	done
	insmod /lib/modules/profbuf.ko
}

# The samples are taken at 20,000 Hz and an instruction takes 8 ns, to shorten the run.
use_kernel stock
boot_seconds=1800 boot --icount --qemu-arg -icount --qemu-arg shift=3 \
	--file "$build/selftests/bench/files" --module loop --module vfat --module nls_ascii \
	--module nls_cp437

ticks=$(profbuf report --strict --json "$work/hour.pbuf" |
	jq '.stacks.totals.samples + ([.losses[] | select(.cause == 5).count] | add // 0)')
((ticks > 880000)) || die "the hour had only $ticks samples"
compare "Memory after an hour's samples and waits" instruction-counted KiB \
	hour "after a minute's" minute "at most 1.00"
