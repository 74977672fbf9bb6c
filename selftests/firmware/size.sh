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

defined() {
	arm-none-eabi-nm -g library/libprofbuf.a | awk '$2 == "T" { print $3 }'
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
	printf '%-44s %6d %6s\n' "$1" "$2" "${3-}"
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
	.bss : { *(.bss* .noinit*) }
}
END

# What each feature links, beside the export to a UART.
base=(profbuf_{init,dump,dump_begin,pull,uart_sink})
timing="profbuf_timing_start __cyg_profile_func_enter __cyg_profile_func_exit profbuf_task_ended"
features=(
	"marks: profbuf_mark profbuf_mark_begin"
	"the plugin's counters: profbuf_plugin_table_open profbuf_count profbuf_count_bits"
	"memory sink: profbuf_memory_sink"
	"calls: profbuf_calls_start __gnu_mcount_nc"
	"samples: profbuf_samples_start profbuf_sample profbuf_sample_exception"
	"packed samples: profbuf_samples_start_packed profbuf_sample profbuf_sample_exception"
	"measuring the samples' rate: profbuf_samples_clock profbuf_sample_timed profbuf_sample_skipped"
	"scopes: profbuf_scopes_start profbuf_scope_enter profbuf_scope_exit profbuf_scope_callbacks"
	"timing: $timing"
	"timing and its tree of calls: $timing profbuf_tree_start"
	"GCC's own counters: profbuf_gcc_table_open"
	"value profiles: $(defined | grep -E '^profbuf_(values?|topn)_' | xargs)"
	"tasks: profbuf_tasks_start profbuf_task_switch"
	"the RTT sink: $(defined | grep _rtt_ | xargs)"
	"the semihosting sinks: $(defined | grep _semihosting_ | xargs)"
	"the ITM sink: $(defined | grep _itm_ | xargs)"
	"fault dumps: profbuf_dump_in_fault"
	"retained counts: profbuf_forget"
)

# link_features NAME FEATURE...
link_features() {
	local feature roots

	for feature in "${features[@]}"; do
		[[ $(IFS=: && echo ":${*:2}:") != *":${feature%%:*}:"* ]] || roots+=${feature#*:}
	done
	read -ra roots <<<"$roots"
	link "$1" "${base[@]}" "${roots[@]}"
}

profiling=(marks "memory sink" calls samples scopes timing)
link base "${base[@]}"
link_features coverage "the plugin's counters"
link_features profiling "${profiling[@]}" "the plugin's counters"
link_features training "${profiling[@]}" "GCC's own counters" "value profiles"
mapfile -t everything < <(defined)
link everything "${everything[@]}"
rm -f library/rtt.ci # it may call Segger's library, whose stack is not known
awk -f "$here/stack.awk" library/*.ci | sort -rn >stack
read -r deepest path <stack

printf '%-44s %6s %6s\n' "Cortex-M3, -Os, GCC $(arm-none-eabi-gcc -dumpversion)" bytes limit
row "flash: the export to a UART" "$(flash base)"
for feature in "${features[@]%%:*}"; do
	link_features feature "$feature"
	row "  more for $feature alone" $(($(flash feature) - $(flash base)))
done
row "flash: coverage" "$(flash coverage)" 3072
row "flash: with marks, calls, samples and timers" "$(flash profiling)" 7168
row "flash: the same in a training build" "$(flash training)" 8192
row "flash: every function of the library" "$(flash everything)"
row "static RAM, in a training build" "$(ram training)" 256
row "static RAM, with every function" "$(ram everything)"
row "stack: the -pg hook" "$(awk '$2 == "__gnu_mcount_nc" { print $1 }' stack)" 256
row "stack: the deepest path" "$deepest" 256
echo "  $path"
exit $status
