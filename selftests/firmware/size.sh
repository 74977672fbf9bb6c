#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# size.sh FOLDER: what the library takes on a Cortex-M3 at -Os. Fails past a limit.
#
# Each figure of flash is a link with no application, whose roots are the functions
# that an application would call. The images stay in FOLDER.

set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cpu=(-mcpu=cortex-m3 -mthumb)
status=0

# link NAME FUNCTION...
link() {
	local name=$1

	shift
	arm-none-eabi-gcc "${cpu[@]}" -nostdlib -L"$here/../../module/firmware" -T size.ld \
		-Wl,--build-id,--gc-sections,--entry=profbuf_init "${@/#/-Wl,--require-defined=}" \
		-o "$name.elf" library/libprofbuf.a -lgcc
}

flash() {
	arm-none-eabi-size "$1.elf" | awk 'NR == 2 { print $1 + $2 }'
}

ram() {
	arm-none-eabi-size "$1.elf" | awk 'NR == 2 { print $2 + $3 }'
}

# row WHAT BYTES [LIMIT]
row() {
	if [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
		echo "size: $1 could not be measured" >&2
		exit 1
	fi
	printf '%-40s %6d %6s\n' "$1" "$2" "${3-}"
	if [ "$2" -gt "${3-$2}" ]; then
		echo "size: $1 takes $2 bytes, and the limit is $3" >&2
		status=1
	fi
}

mkdir -p "$1"
cd "$1"
make -s -f "$here/../../module/firmware/profbuf.mk" CC=arm-none-eabi-gcc AR=arm-none-eabi-ar \
	CFLAGS="${cpu[*]} -Os -fcallgraph-info=su" PROFBUF_OUT=library library/libprofbuf.a
cat >size.ld <<'END'
SECTIONS {
	.text : { *(.text* .rodata*) INCLUDE profbuf.ld }
	.data 0x20000000 : { *(.data*) }
	.bss : { *(.bss*) }
}
END

coverage=(profbuf_{init,dump,dump_begin,pull,uart_sink})
arm-none-eabi-nm -g library/libprofbuf.a | awk '$2 == "T" && $3 !~ /_(rtt|semihosting|itm)_/ { print $3 }' >functions
grep -Ev '^profbuf_(task(s_.*|_(switch|running|sampled))|timing_switch|stack_(pause|resume))$' functions >no_tasks
link tasks "${coverage[@]}" profbuf_task{s_start,_switch}
mapfile -t everything <no_tasks
link coverage "${coverage[@]}"
link marks "${coverage[@]}" profbuf_mark{,_begin}
link calls "${coverage[@]}" profbuf_calls_start __gnu_mcount_nc
link everything "${everything[@]}"
grep -Ev '^profbuf_(values?|topn)_' no_tasks >no_values
mapfile -t no_values <no_values
link no_values "${no_values[@]}"
rm -f library/rtt.ci # it may call Segger's library, whose stack is not known
awk -f "$here/stack.awk" library/*.ci | sort -rn >stack
read -r deepest path <stack

printf '%-40s %6s %6s\n' "Cortex-M3, -Os, GCC $(arm-none-eabi-gcc -dumpversion)" bytes limit
row "flash: coverage export to a UART" "$(flash coverage)" 3072
row "flash: that and marks" "$(flash marks)"
row "flash: that and calls, without marks" "$(flash calls)"
row "flash: that and tasks, without calls" "$(flash tasks)"
row "flash: everything but value profiles" "$(flash no_values)" 7296
row "flash: everything" "$(flash everything)" 8192
row "static RAM" "$(ram everything)" 256
row "stack: the -pg hook" "$(awk '$2 == "__gnu_mcount_nc" { print $1 }' stack)" 256
row "stack: the deepest path" "$deepest" 256
echo "  $path"
exit $status
