#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a sample with its stack costs, in instructions and in bytes, against perf in the same guest.
# Three seconds at 20,000 Hz give the 60,000 samples of a minute at 1,000 Hz.

# shellcheck source=selftests/bench/guest.sh
source "${0%/*}/../guest.sh"

# The CPU is never idle. profbuf's time includes reading its capture.
in_guest() {
	run() {
		name=$1
		shift
		(cd /mnt && "$@") >result
		read -r time count <result
		echo "${name}_time $time"
		echo "${name}_work $count"
	}

	truncate -s 36M /tmp/disk
	mkdosfs /tmp/disk >/dev/null
	mount -t vfat -o loop /tmp/disk /mnt
	(cd /mnt && /work/files 0.2 >/dev/null)
	run plain /work/files 1
	for images in "fat vfat" vmlinux; do
		rmmod profbuf
		insmod /lib/modules/profbuf.ko
		# shellcheck disable=SC2086 # they are words
		profbuf start --samples --rate 20000 $images
		run "${images% *}" /work/files 3 "cat /dev/profbuf >/work/out/${images% *}.pbuf"
		profbuf stop
	done
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent # or it lowers its rate
	run perf /work/perf record -q -B -N -a -g -e cpu-clock -F 20000 -o /work/out/perf.data \
		/work/files 3
}

# An instruction takes 2 ns, which halves the length of the run.
use_kernel stock
boot_seconds=1800 boot --icount --qemu-arg -icount --qemu-arg shift=1 --file "$(command -v perf)" \
	--file "$build/selftests/bench/files" --module loop --module vfat --module nls_ascii \
	--module nls_cp437

# cost NAME FILE SAMPLES: makes the series NAME, of instructions, and NAME_bytes
cost() {
	(($3 > 59000 && $3 < 64000)) || die "$1 took $3 samples, and not about 60,000"
	derive "$1" "(a - b * $(<"$work/round.series")) / 2 / $3" "$1_time" "$1_work"
	record "$1_bytes" $(($(wc -c <"$work/$2") / 1000))
}

derive round 'a / b' plain_time plain_work
cost perf perf.data \
	"$(perf report --stats -f -i "$work/perf.data" | awk '/SAMPLE events/ { n = $3 } END { print n }')"
for image in fat vmlinux; do
	cost $image $image.pbuf "$(profbuf report --strict --json "$work/$image.pbuf" |
		jq '.stacks.totals.samples + ([.losses[] | select(.cause == 5).count] | add // 0)')"
	compare "A sample with its stack, through $image" instruction-counted instructions \
		$image "perf record -g" perf "at most 0.5"
	compare "A minute's samples at 1,000 Hz, through $image" instruction-counted kB \
		${image}_bytes perf.data perf_bytes "at most 0.05"
done
