#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Fills ./seeds/NAME for each fuzzer from real builds, which stay in ./tree.

set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=selftests/compilers.sh
source "$root/selftests/compilers.sh"
programs=$root/selftests/programs
includes=(-I"$root"/{include,module/core,module/ports/hosted})
# With the seed, stamps stay the same, and so the .gcno files fit the corpus of an earlier run.
coverage=(--coverage -fprofile-info-section=profbuf_objects -frandom-seed=1)
direct=(-ftest-coverage -fprofile-info-section=profbuf_objects
	-fplugin="$("$root/userspace/gcc-plugin/find.sh" "" gcc)")
seeds=$PWD/seeds
build=$(realpath ..)

# pair FILE FILE: as split_input() takes them
pair() {
	cat "$1"
	printf '\n-- next --\n'
	cat "$2"
}

# accepted ARGUMENT...: a seed that the tool refuses would leave the fuzzer at the door
accepted() {
	"$build/profbuf" "$@" >verdict 2>&1 || { cat verdict >&2 && false; }
}

# Counters, arcs, a full table, marks, timed calls, scopes and value profiles.
stream_seeds() {
	local name

	gcc "${includes[@]}" -c "$root"/module/{core,ports/hosted}/*.c
	ar rc core.a ./*.o
	gcc "${coverage[@]}" -pg -c "$programs"/core/{work,arguments}.c
	gcc "${includes[@]}" -o script "$programs/core/script.c" work.o arguments.o core.a
	./script calls 16 work 3 spread 1 dump quiet >"$seeds/stream/calls"
	ID=0 ./script work 200 mark one work 1 mark two dump busy >"$seeds/stream/marks"
	TEXT=1 ./script calls 16 work 3 dump quiet >"$seeds/text/dump"
	gcc "${includes[@]}" -DPROFBUF_SCOPES -DPROFBUF_TIMING -finstrument-functions \
		-o timed "$programs/export/timed.c" core.a
	./timed >"$seeds/stream/times"
	MAKEFLAGS='' make -s -f "$programs/values/Makefile" CC=gcc PROFBUF_PGO_GENERATE=y
	./kinds 60 5000000000 4 >"$seeds/stream/values"
	for name in COVERAGE HITS PGO_GENERATE; do
		mkdir -p marks
		MAKEFLAGS='' make -s -C marks -f "$programs/marks/Makefile" CC=gcc \
			PROFBUF_PLUGINS="$build/plugins" "PROFBUF_$name=y"
		marks/marks 4 one 9 . 2 two 5 three >"$seeds/stream/marks-$name"
	done
	cp "$root"/selftests/captures/*.{pbuf,log} "$seeds/stream"
	gcc -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o greedy "$programs/greedy.c" \
		"$build/userspace/lib.a" -lz
	for name in distance edges modules paths; do
		./greedy "$name" >"$seeds/stream/$name"
	done
	gcc -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o stacks "$programs/stacks.c" \
		"$build/userspace/lib.a" -lz
	for name in hostile timed; do
		./stacks "$name" >"$seeds/stream/stacks-$name"
	done
	gcc -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o growing "$programs/export/growing.c" \
		"$build/userspace/lib.a" -lz
	{ ./growing 1 1 10 a=1 && MARK=first ./growing 1 2 20 a=3 b=2; } >"$seeds/stream/growing"
	gcc -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o latency "$programs/latency.c" \
		"$build/userspace/lib.a" -lz
	./latency 1 >"$seeds/stream/latency"
	for name in "$seeds"/stream/*; do
		accepted inspect "$name"
	done
}

text_seeds() {
	cp "$root"/selftests/captures/*.{pbuf,log} "$seeds/text"
	sed -e '1i profbuf 1 board-7' -e 's/.*/[ 1.5] \x1b[32m&\x1b]0;title\a\r/' \
		"$seeds/text/dump" >"$seeds/text/console"
	sed 's/^/[ 1.5] /' "$seeds/text/dump" | fold -w 40 >"$seeds/text/wrapped"
	sed 's/^/2026-01-31T12:00:00.123456Z 00O+/' "$seeds/text/wrapped" >"$seeds/text/gitlab"
	jq -Rc '{ log: ., bytes: explode }' "$seeds/text/dump" >"$seeds/text/json"
	python3 "$root/selftests/firmware/ports/wrap_swo.py" 1 <"$seeds/text/dump" >"$seeds/text/swo"
}

gcov_seeds() {
	local cc name

	for cc in "gcc-$oldest_release" gcc clang; do
		rm -f ./*.gcda
		"$cc" --coverage -c "$programs"/sieve/*.c
		"$cc" --coverage -o sieve main.o sieve.o limit.o
		./sieve >/dev/null
		for name in main sieve; do
			accepted check "$name.gcda"
			pair "$name".{gcno,gcda} >"$seeds/gcov/$cc-$name"
		done
	done

	gcc -O2 "${direct[@]}" -fplugin-arg-profbuf-count=narrow -c "$programs/flow.c"
	gcc -no-pie "${includes[@]}" -o flow flow.o "$programs/dump_at_exit.c" core.a
	./flow >"$seeds/stream/direct"
	accepted extract --in-place "$seeds/stream/direct"
	pair flow.{gcno,gcda} >"$seeds/gcov/direct"
}

# Each word size and byte order, with the RAM as it is before the program runs.
dump_seeds() {
	local cross

	for cross in '' arm-none-eabi- powerpc-linux-gnu- s390x-linux-gnu-; do
		"${cross}gcc" -Os -fno-pie "${coverage[@]}" -c "$programs"/sieve/{main,sieve}.c
		[ "$cross" ] || gcc -Os -fno-pie "${direct[@]}" -fplugin-arg-profbuf-count=hits -c "$programs/sieve/sieve.c"
		"${cross}ld" --build-id --nmagic --entry 0 --unresolved-symbols=ignore-all \
			--defsym=__gcov_merge_add=4 -Tdata=0x20000000 -o program main.o sieve.o
		"${cross}objcopy" -O binary -j .data program ram
		truncate -s +512 ram
		[ "$cross" ] || truncate -s 65K ram # the plugin's counters come after the sieve, in .bss
		accepted inspect --elf program --memory ram@0x20000000
		pair program ram >"$seeds/dump/${cross}sieve"
	done
}

# The library's own tables, as they are at the end of a run. The second thread's is not in the dump.
table_seeds() {
	echo 'void work(int times) { PROFBUF_FUNCTION(); if (times) work(times - 1); }' |
		gcc -Os -finstrument-functions -DPROFBUF_SCOPES -include profbuf/scope.h \
			"${includes[@]}" -x c -c -o work.o -
	gcc -Os -no-pie -pthread -Wl,--gc-sections,--strip-debug,-z,noseparate-code,-Tdata=0x20000000 \
		-Wl,-u,data_start "${includes[@]}" -o tables work.o "$programs"/{debugged,dump_memory}.c core.a
	TIMED=1 ./tables >/dev/null
	accepted merge --missing --elf tables --memory ram.bin@0x20000000
	pair tables ram.bin >"$seeds/dump/tables"
}

# The tables that only bare metal has: tasks, packed samples and their gaps, and a tree with names.
bare_seeds() {
	local qemu=(timeout 120 qemu-system-arm -M mps2-an385 -nic none -accel tcg -nodefaults -display none)

	MAKEFLAGS='' make -s -C "$root/Documentation/samples/firmware" O="$PWD/bare" PROFBUF_TIMING=y \
		VPATH="$root/selftests/firmware/time" SOURCES="tree.c samples.c cases.c" \
		PROFBUF_EXCLUDE="os/* cases.c samples.c" PROFBUF_COVERAGE=n PROFBUF_CALLS=n LDFLAGS=-Wl,-S,-n
	gdb-multiarch -nx -batch bare/firmware.elf \
		-ex "target remote | exec ${qemu[*]} -S -gdb stdio -kernel bare/firmware.elf" \
		-ex 'break *profbuf_dump' -ex continue -ex 'dump memory bare.bin 0x20000000 0x20005000' \
		-ex kill >/dev/null 2>&1 || true # QEMU may end before GDB has let go
	accepted inspect --elf bare/firmware.elf --memory bare.bin@0x20000000
	pair bare/firmware.elf bare.bin >"$seeds/dump/bare"
}

# The id is "id", as in the capture.
module_seeds() {
	local name

	echo 'void probe(void) {} __attribute__((cold)) void rare(void) {}
		__attribute__((section(".init.text"))) void _Z4initv(void) {}' |
		gcc -O2 -g1 -fno-asynchronous-unwind-tables -x c -c -o module.o -
	ld -r --build-id=0x6964 -o module.ko module.o
	objcopy --only-keep-debug --compress-debug-sections=zstd module.ko module.debug
	objcopy --strip-unneeded --add-gnu-debuglink=module.debug module.ko stripped.ko
	gzip -k module.ko
	for name in module.ko{,.gz} module.debug; do
		accepted report --elf "$name" "$seeds/stream/modules"
		pair "$name" "$seeds/stream/modules" >"$seeds/dump/$name"
	done
	pair stripped.ko module.debug >"$seeds/dump/stripped.ko"
}

verdict_seeds() {
	cp "$programs"/verdict/* .
	sed -i 's|/\* never|& LCOV_EXCL_BR_START GCOVR_EXCL_FUNCTION LCOV_EXCL_BR_STOP|' calc.c
	gcc "${direct[@]}" -fplugin-arg-profbuf-count=atomic -c calc.c
	gcc -no-pie "${includes[@]}" -o calc calc.o main.c core.a
	./calc one=5 >"$seeds/stream/calc"
	"$build/profbuf" export --format json --root . "$seeds/stream/calc" | jq -c '{ coverage }' >saved
	diff -u --label /dev/null --label '"b/calc\056c"' /dev/null calc.c >calc.diff || [ $? = 1 ]
	accepted report --root . --saved saved --patch - <calc.diff
	pair saved calc.diff >"$seeds/verdict/calc"
}

rm -rf seeds tree
mkdir -p tree seeds/{stream,text,gcov,dump,verdict}
cd tree
stream_seeds
text_seeds
gcov_seeds
dump_seeds
table_seeds
bare_seeds
module_seeds
verdict_seeds
