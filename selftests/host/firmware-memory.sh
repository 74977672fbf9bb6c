#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What firmware keeps in memory: only linked counters, no tables, and counts that outlive a reset.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"

# run MAIN ARGUMENT...: leaves ./log
run() {
	mkdir -p "$shared"
	make -s -f "$root/selftests/firmware/memory/Makefile" PROFBUF_OUT="$shared/library" \
		MAIN="$1" "${@:2}" run >log 2>qemu.log || fail "$(cat qemu.log)"
}

# cost FILTER
cost() {
	profbuf inspect --json --elf firmware.elf | jq ".elf | $1"
}

not_linked() {
	profbuf report --json "$@" | jq -r '[.coverage.images[].files[].missed.not_linked[]] | join(" ")'
}

test_a_discarded_function_costs_nothing() {
	local all

	run few LDFLAGS=-Wl,-u,large
	all=$(cost .counters)
	expect_equal "what is not linked" "$(not_linked log)" ""
	run few
	expect_between "the counters of large() and first()" $((all - $(cost .counters))) 128 400
	expect_between "the counters that are left" "$(cost .counters)" 4 10
	expect_equal "the tables' RAM" "$(cost .bytes.tables.ram)" 4

	profbuf extract --strict -o out log
	expect_equal "steps" "$(hits parts '/* step */')" 15
	expect_equal "shared code" "$(hits parts '/* shared */')" 1
	expect_equal "a discarded line" "$(hits parts '/* first */')" 0
	expect_equal "what is not linked" "$(not_linked log)" "first large"
	profbuf report log >shown
	expect_match shown 'large .*parts\.c:[0-9]+, not linked\)$'
	profbuf extract --strict --label five -o five log
	expect_equal "steps in an interval" "$(hits parts '/* step */' five)" 5
}

test_links_of_one_object_combine() {
	run few
	mv log few.log
	mv firmware.elf few.elf
	run few LDFLAGS=-Wl,-u,first
	profbuf extract --strict --elf few.elf --elf firmware.elf -o out few.log log
	expect_equal "steps" "$(hits parts '/* step */')" 30
	expect_equal "the last function" "$(hits parts '/* last */')" 2
	expect_equal "what no firmware has" "$(not_linked --elf few.elf --elf firmware.elf few.log log)" large
}

test_every_linker_keeps_the_pieces_together() {
	local flags

	ln -s "$(command -v ld.lld)" .
	for flags in -Wl,--sort-section={name,alignment} -Wl,--no-gc-sections "-B. -fuse-ld=lld"; do
		run few PROFBUF_HITS=y LDFLAGS="$flags"
		profbuf extract --strict --label five -o out log
		expect_equal "with $flags" "$(hits parts '/* step */') $(hits parts '/* last */')" "1 1"
		profbuf extract --strict --label ten -o out log
		expect_equal "with $flags" "$(hits parts '/* step */') $(hits parts '/* last */')" "1 0"
	done
	expect_equal "what lld has discarded" "$(not_linked log)" "first large"
}

test_tables_can_stay_in_the_elf_file() {
	local flags

	run few
	profbuf extract --strict --split -o expected log
	ln -s "$(command -v ld.lld)" .
	for flags in "-B. -fuse-ld=lld" ""; do
		run few PROFBUF_TABLES_IN_ELF=y LDFLAGS="$flags"
		profbuf extract --strict --elf firmware.elf --split -o out log
		diff -r -x '*.elf' expected out
		expect_equal "what is not linked" "$(not_linked --elf firmware.elf log)" "first large"
	done
	expect_between "the tables' flash" "$(cost .bytes.tables.flash)" 1 52
	expect_exit 1 grep -q gcda flash

	expect_exit 1 profbuf extract -o none log
	expect_match stderr 'few keeps its tables in its ELF file; give that file with --elf'
	arm-none-eabi-objcopy -R .profbuf.tables firmware.elf bare.elf
	expect_exit 1 profbuf extract --elf bare.elf -o none log
	expect_match stderr 'bare.elf lacks some tables of few'
}

test_counts_outlive_a_warm_reset() {
	local choose=(profbuf extract --strict --elf firmware.elf --recording)

	run resets PROFBUF_RETAIN=y PROFBUF_CALLS=y
	expect_equal "the recordings" "$(profbuf inspect --json log | jq -r '[.recordings[].id[-1:]] | add')" 145
	"${choose[@]}" 0000000000000001 -o out log
	expect_equal "steps" "$(hits parts '/* step */')" 11135
	expect_equal "calls" "$(calls repeat step)" 11135
	expect_equal "samples" "$(profbuf report --json --recording 0000000000000001 log |
		jq '[.functions[].samples] | add')" 235

	# The last reset came after a dump of samples, so it ended an interval that has no mark.
	expect_exit 3 "${choose[@]}" 0000000000000001 --label across -o across log
	expect_match stderr 'interval 3 .*its mark is lost'
	expect_equal "steps across a reset" "$(hits parts '/* step */' across)" 25
	expect_equal "calls across a reset" "$(calls repeat step across)" 25

	"${choose[@]}" 0000000000000004 -o forgotten log
	expect_equal "steps after profbuf_forget()" "$(hits parts '/* step */' forgotten)" 3
	expect_equal "calls after it" "$(calls repeat step forgotten)" 3
	profbuf extract --strict --image other -o other log
	expect_equal "steps of another build" "$(hits parts '/* step */' other)" 4
}

test_a_fault_handler_can_dump_at_any_point_of_an_export() {
	local boots

	run faults PROFBUF_CALLS=y
	boots=$(profbuf inspect --json log | jq '.recordings | length')
	expect_between "the boots" "$boots" 40 200
	expect_exit 0 profbuf extract --elf firmware.elf -o out log
	expect_match stderr 'ends where the target had crashed'
	expect_equal "steps" "$(hits parts '/* step */')" $((1000 * boots))
	expect_equal "calls" "$(calls repeat step)" $((1000 * boots))
}

run_tests "$@"
