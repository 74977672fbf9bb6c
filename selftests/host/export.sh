#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Exports of a timed program and of firmware, read by the tools that they are for.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/export/lib.sh
. "$root/selftests/programs/export/lib.sh"

setup() {
	local flags=(-I"$root"/{include,module/core,module/ports/hosted})

	gcc "${flags[@]}" -c "$root"/module/{core,ports/hosted}/*.c
	gcc "${flags[@]}" -DPROFBUF_SCOPES -O2 -g -finstrument-functions -pthread -Wl,--build-id \
		-o timed "$root/selftests/programs/export/timed.c" ./*.o
	./timed >timed.pbuf
	make -s -C "$root/Documentation/samples/firmware" O="$PWD/arm" run >arm.log
}

# load ELF CAPTURE: its report and exports
load() {
	profbuf report --json --elf "$shared/$1" "$shared/$2" >report.json
	export_all --strict --elf "$shared/$1" "$shared/$2"
}

test_times_equal_the_report() {
	load timed timed.pbuf
	expect_totals calls calls Calls
	expect_equal "calls" "$(paste -sd , expected)" "1 work,10 descend,210 leaf"
	expect_totals self_ns self_time Time
	expect_totals total_ns total_time
	callgrind_flat Time --inclusive=yes | grep -v ' main$' | diff expected -
}

test_samples_equal_the_report() {
	load arm/firmware.elf arm.log
	expect_totals calls calls Calls
	expect_totals samples samples Samples
	expect_totals sampled_ns cpu
}

test_callers_are_kept() {
	load timed timed.pbuf
	pprof -sample_index=calls -peek='^leaf$' >peek
	expect_match peek ' 200 .*\| +twice'
	expect_match peek ' 10 .*\| +descend'
	callgrind_annotate --auto=no --tree=caller as.callgrind >tree
	expect_match tree '< .*timed.c:work \(200x\)'
	expect_match tree '< .*timed.c:descend \(9x\)'
}

test_estimates_count_each_call_once() {
	load timed timed.pbuf
	expect_equal "inclusive calls" "$(callgrind_flat Calls --inclusive=yes | paste -sd ,)" \
		"20 descend,210 leaf,221 main,221 work"
}

test_lines_equal_addr2line() {
	load timed timed.pbuf
	expect_sources addr2line "$shared/timed" timed
	expect_match places 'timed.c:[0-9]+,timed.c:'
	load arm/firmware.elf arm.log
	expect_sources arm-none-eabi-addr2line "$shared/arm/firmware.elf" "$(jq -r '.images[0].name' as.json)"
}

test_no_line_comes_from_discarded_code() {
	local line

	line=$(grep -n 'mark: discarded' "$root/selftests/firmware/discarded.c" | cut -d : -f 1)
	make -s -C "$root/Documentation/samples/firmware" O="$PWD" PROFBUF_OUT="$shared/arm/profbuf" \
		VPATH="$root/selftests/firmware" SOURCES=discarded.c PROFBUF_{COVERAGE,CALLS}=n run >log
	profbuf export --format callgrind --elf firmware.elf log >profile
	expect_match profile '^fl=.*discarded\.c$'
	expect_match profile '^totals: 24$'
	expect_exit 1 grep "^$line " profile
}

test_pprof_has_what_servers_need() {
	load arm/firmware.elf arm.log
	gzip -t as.pprof
	pprof -raw >raw
	expect_match raw '^PeriodType: cpu nanoseconds'
	expect_match raw '^Period: 1000000$'
	expect_match raw '^Time: 2[0-9]{3}-'
	expect_match raw '^Duration: '
	expect_match raw "^1: 0x0/.* $(jq -r '.images[0].build_id' as.json) \[FN\]\[FL\]\[LN\]\[IN\]"
	expect_match raw 'cpu/nanoseconds\[dflt\]'
}

test_names_stay_text() {
	local name='(7) <b>\x1b[2J\x0afn=café\xff' locale

	objcopy --redefine-sym leaf=$'<i>\e]0;x\a\nob=(1)' "$shared/timed" odd
	for locale in C C.UTF-8; do
		LC_ALL=$locale export_all --elf odd "$shared/timed.pbuf"
		expect_equal "pprof's scopes" "$(pprof_flat scope_calls)" "1 rounds"$'\n'"210 $name"
		expect_equal "callgrind's" "$(callgrind_flat ScopeCalls)" "1 rounds"$'\n'"210 $name"
		pprof_flat calls | grep -Fx '210 <i>\x1b]0;x\x07\x0aob=(1)'
		callgrind_flat Calls | grep -Fx '210 <i>\x1b]0;x\x07\x0aob=(1)'
	done
}

test_json_holds_the_report() {
	load arm/firmware.elf arm.log
	jq 'del(.images, .arcs, .samples, .frames, .coverage.images[].files[].counts,
		.functions[]["section", "offset", "size", "source"])' as.json |
		diff - <(jq . report.json)
	jq -e '([.arcs[].calls] | add) == .totals.calls and
		([.samples[].samples] | add) == .totals.samples' as.json
}

test_works_without_dwarf_or_names() {
	objcopy --strip-debug "$shared/timed" bare
	expect_exit 3 profbuf export --format pprof --strict --elf bare -o as.pprof "$shared/timed.pbuf"
	expect_match stderr 'bare has no DWARF'
	pprof_flat calls | grep -x '210 leaf'

	profbuf report --json "$shared/arm.log" >report.json
	export_all "$shared/arm.log"
	expect_totals samples samples Samples
}

test_refusals_leave_the_output_alone() {
	local export=(profbuf export -o kept --format)

	echo before >kept
	expect_exit 2 profbuf export "$shared/timed.pbuf"
	expect_exit 2 "${export[@]}" svg "$shared/timed.pbuf"
	expect_exit 1 "${export[@]}" pprof --elf kept "$shared/timed.pbuf"
	expect_match stderr 'cannot use --elf kept: '
	expect_exit 1 "${export[@]}" pprof --elf "$shared/timed" "$shared/arm.log"
	expect_match stderr 'from another build'
	expect_exit 1 "${export[@]}" json --elf "$shared/timing.o" "$shared/timed.pbuf"
	expect_match stderr 'timing.o: it has no build id'
	expect_exit 1 "${export[@]}" callgrind "$root/selftests/captures/v1-sieve.pbuf"
	expect_match stderr 'no calls, samples or timers'
	expect_equal "the output" "$(cat kept)" before

	expect_exit 2 script -qec "profbuf export --format pprof '$shared/timed.pbuf'" /dev/null
	expect_match stdout 'not for a terminal'
}

run_tests "$@"
