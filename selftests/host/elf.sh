#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --elf and --memory on real firmware, judged by the cross gprof and by streamed captures.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"

sample=$root/Documentation/samples/firmware
ram=0x20000000

# dump_ram ELF: runs it on mps2-an385 until it halts, and leaves log and ram.bin
dump_ram() {
	local line

	coproc timeout 120 qemu-system-arm -M mps2-an385 -accel tcg -icount shift=5 \
		-nodefaults -display none -no-reboot -no-shutdown -serial file:log -qmp stdio \
		-S -kernel "$1" 2>qemu.log
	echo '{"execute": "qmp_capabilities"} {"execute": "cont"}' >&"${COPROC[1]}"
	while read -r line <&"${COPROC[0]}" && [[ $line != *'"STOP"'* ]]; do :; done
	echo '{"execute": "pmemsave", "arguments": {"val": '$((ram))', "size": 32768, "filename": "ram.bin"}}
		{"execute": "quit"}' >&"${COPROC[1]}"
	wait "$!"
}

# address ELF SYMBOL
address() {
	nm "$1" | awk -v name="$2" '$3 == name { print "0x" $1 }'
}

# counters_of OBJECT: the address of that object's counters in the Arm sample
counters_of() {
	readelf -sW "$shared/arm/firmware.elf" | awk -v name="$1.c" '$4 == "FILE" { file = $8 }
		file == name && $8 == "__profbuf_counters" { print "0x" $2 }'
}

# calls GPROF ELF FUNCTION: from out/gmon.out
calls() {
	"$1" -bp "$2" out/gmon.out | awk -v name="$3" 'NF == 7 && $7 == name { print $4 }'
}

setup() {
	make -s -C "$sample" O="$PWD/arm" LDFLAGS="-Wl,-Map=$PWD/arm/map"
	dump_ram arm/firmware.elf
	profbuf extract --strict --elf arm/firmware.elf -o streamed log
	make -s -C "$sample" BOARD=virt O="$PWD/riscv" run >riscv.log
}

# names_functions GPROF ELF LOG CALLER
names_functions() {
	profbuf extract --strict --elf "$2" -o out "$3"
	expect_equal "smooth's calls" "$(calls "$1" out/symbols.elf smooth)" 50000
	expect_equal "the same by the firmware's file" "$(calls "$1" "$2" smooth)" 50000
	expect_equal "its address" "$(($(address out/symbols.elf smooth)))" "$(($(address "$2" smooth) & ~1))"
	"$1" -bq out/symbols.elf out/gmon.out | grep -B1 '^\[.* on_sensor ' >graph
	expect_match graph " $(awk '/sensor: readings/ { print $3 + 0 }' "$3")/[0-9]+ +$4 "
	nm out/symbols.elf >names
	expect_no_match names '[$]|\+0x'
}

test_names_thumb_functions() {
	names_functions arm-none-eabi-gprof "$shared/arm/firmware.elf" "$shared/log" '<interrupt>'
	expect_exit 0 profbuf extract -o out "$shared/log"
	expect_match stderr '--elf with its ELF file would name them'
}

test_names_riscv_functions() {
	names_functions riscv64-unknown-elf-gprof "$shared/riscv/firmware.elf" "$shared/riscv.log" interrupt
}

test_chooses_its_build_and_refuses_another() {
	local arm riscv

	arm=$(profbuf inspect --json "$shared/log" | jq -r '.images[0].build_id')
	riscv=$(profbuf inspect --json "$shared/riscv.log" | jq -r '.images[0].build_id')
	expect_exit 1 profbuf extract --elf "$shared/arm/firmware.elf" -o out "$shared/riscv.log"
	expect_match stderr "another build \\(id $arm, capture has $riscv"
	[ ! -e out ]
	profbuf extract --elf "$shared/arm/firmware.elf" -o out "$shared/log" "$shared/riscv.log"
	cmp out/gmon.out "$shared/streamed/gmon.out"
}

test_refuses_what_is_no_program() {
	arm-none-eabi-strip -o stripped "$shared/arm/firmware.elf"
	head -c 9000 "$shared/arm/firmware.elf" >short
	for pair in "stripped:no symbols" "short:cut short" "$shared/log:not an ELF" \
		"$shared/arm/main.o:not a linked" "missing:No such file" ".:not a regular"; do
		expect_exit 1 profbuf inspect --elf "${pair%:*}"
		expect_match stderr "${pair##*:}"
	done
}

test_a_dump_equals_the_stream() {
	local elf=$shared/arm/firmware.elf cut

	profbuf extract --strict --elf "$elf" --memory "$shared/ram.bin@$ram" -o out
	diff -r out/gcda "$shared/streamed/gcda"

	# Two regions that meet inside a counter, by way of a capture.
	cut=$(($(counters_of control) + 1 - ram))
	head -c "$cut" "$shared/ram.bin" >low
	tail -c "+$((cut + 1))" "$shared/ram.bin" >hi@gh
	profbuf merge --elf "$elf" --memory "hi@gh@$((ram + cut))" --memory "low@$ram" -o all.pbuf
	profbuf extract --strict -o joined all.pbuf
	diff -r joined/gcda "$shared/streamed/gcda"
}

test_names_what_a_dump_lacks() {
	local extract=(profbuf extract --elf "$shared/arm/firmware.elf" -o out --memory) at

	expect_exit 1 "${extract[@]}" "$shared/ram.bin@$((ram + 8))"
	expect_match stderr 'another build or another address'
	expect_exit 1 "${extract[@]}" "$shared/ram.bin@0x30000000"
	expect_match stderr 'does not cover the counters'
	expect_match stderr 'FILE@0x2000'
	expect_exit 1 "${extract[@]}" "$shared/ram.bin@0"
	expect_match stderr 'has id [0-9a-f]{40}, and the dump has'
	expect_exit 2 "${extract[@]}" "$shared/ram.bin"
	expect_exit 2 profbuf extract --memory "$shared/ram.bin@$ram"

	head -c "$(($(counters_of sensor) - ram))" "$shared/ram.bin" >short
	expect_exit 3 "${extract[@]}" "short@$ram"
	expect_match stderr 'sensor.gcda: the dump does not cover its counters'
	expect_match stderr 'wrote 3 .gcda'

	cp "$shared/ram.bin" changed
	# An object's one word in .data depends on the build.
	at=$(($(awk '$1 == ".data" && $4 ~ /radio\.o$/ { print $2 }' "$shared/arm/map") - ram))
	printf 'junk' | dd of=changed bs=1 seek="$at" conv=notrunc status=none
	expect_exit 3 "${extract[@]}" "changed@$ram"
	expect_match stderr 'radio.gcda: its table in the dump is from another build'

	at=$(address "$shared/arm/firmware.elf" bss_start)
	tail -c "+$((at - ram + 1))" "$shared/ram.bin" >bss
	expect_exit 3 "${extract[@]}" "bss@$at"
	expect_match stderr 'does not cover the table of tasks' # their clock is in .data
	expect_match stderr 'warning: the dump lacks 4 of 4 tables'
}

test_needs_no_code_on_the_target() {
	cat >main.c <<-'EOF'
		volatile int sum;
		void run(void) { for (int i = 0; i < 1234; i++)
			sum += i;
		}
	EOF
	cat >start.c <<-'EOF'
		void run(void);
		static void reset(void) { run(); *(volatile int *)0xe000ed0c = 0x05fa0004; for (;;); }
		__attribute__((section(".vectors"), used)) static void *v[] = { (void *)0x20100000, reset };
	EOF
	arm-none-eabi-gcc -mcpu=cortex-m3 --coverage -fprofile-info-section=profbuf_objects -c main.c
	arm-none-eabi-gcc -mcpu=cortex-m3 -nostdlib -Wl,--defsym=__gcov_merge_add=1,-e,0 \
		-Wl,--section-start=.vectors=0,-Tdata=$ram -o bare.elf start.c main.o
	dump_ram bare.elf
	expect_exit 3 profbuf extract --elf bare.elf --memory "ram.bin@$ram" --in-place
	expect_match stderr 'main.gcda: only the last proven counts of run$'
	arm-none-eabi-gcov -t main.gcda >report
	expect_match report '^ +#####: +3:'
	profbuf extract --strict --quiescent --elf bare.elf --memory "ram.bin@$ram" --in-place
	arm-none-eabi-gcov -t main.gcda >report
	expect_match report '^ +1234: +3:'
}

# runtime CC FLAG...
runtime() {
	mkdir runtime
	(cd runtime && "$@" -c -I"$root/include" -I"$root"/module/{core,ports/hosted} \
		"$root"/module/{core,ports/hosted}/*.c "$root"/selftests/programs/dump_{at_exit,memory}.c)
	cp "$root"/selftests/programs/sieve/* .
}

# dump_equals_stream CC [EMULATOR]
dump_equals_stream() {
	runtime "$1"
	"$1" --coverage -fprofile-info-section=profbuf_objects -c main.c sieve.c limit.c
	"$1" -static -o program main.o sieve.o limit.o runtime/*.o -latomic
	"${@:2}" ./program | profbuf extract --strict --elf program -o streamed
	profbuf extract --strict --quiescent --elf program -o out \
		--memory "ram.bin@$(address program data_start)"
	diff -r out/gcda streamed/gcda
}

test_dump_from_the_oldest_gcc() { use_gcc "$oldest_release" && dump_equals_stream "$gcc"; }
test_dump_32_bit_big_endian() { dump_equals_stream powerpc-linux-gnu-gcc qemu-ppc; }
test_dump_64_bit_big_endian() { dump_equals_stream s390x-linux-gnu-gcc qemu-s390x; }

test_combines_subsets() {
	local name

	runtime gcc
	echo 'int spare(void) { return 1; }' >>limit.c
	for name in main sieve limit; do
		gcc --coverage -fprofile-info-section=profbuf_objects -c "$name.c"
		gcc -c -o "plain-$name.o" "$name.c"
	done
	gcc -Wl,--build-id -o first main.o sieve.o plain-limit.o runtime/*.o
	gcc -Wl,--build-id -o second plain-main.o sieve.o limit.o runtime/*.o
	gcc -Wl,--build-id -o all main.o sieve.o limit.o runtime/*.o
	gcc -Wl,--build-id=none -o nameless main.o sieve.o limit.o runtime/*.o
	for name in first second all nameless; do "./$name" >"$name.pbuf"; done

	expect_exit 0 profbuf extract --strict --in-place first.pbuf second.pbuf
	expect_match stderr 'holds other objects'
	gcov -t main.gcda sieve.gcda >report
	expect_match report '^ +2458:.*primes\+\+'
	expect_match report '^ +1:.*main\('
	expect_exit 0 profbuf extract --strict --in-place first.pbuf second.pbuf all.pbuf
	expect_equal "superseded builds" "$(grep -c 'not the older' stderr)" 2
	gcov -t sieve.gcda >report
	expect_match report '^ +1229:.*primes\+\+'

	expect_exit 0 profbuf extract --elf nameless nameless.pbuf
	expect_match stderr 'warning: program has no build id'
	expect_exit 1 profbuf extract --elf nameless all.pbuf
}

test_names_clones_and_leaves_out_libraries() {
	runtime gcc
	cat >calls.c <<-'EOF'
		#include <profbuf/profbuf.h>
		#include <stdlib.h>
		static uint64_t arcs[PROFBUF_TABLE_WORDS(64)], samples[PROFBUF_TABLE_WORDS(64)];
		static void clone(void) __asm__("work.isra.0");
		static void clone(void) {}
		static int order(const void *a, const void *b) { clone(); return 0; }
		int main(void)
		{
			profbuf_calls_start(arcs, sizeof(arcs));
			profbuf_samples_start(samples, sizeof(samples), 100);
			profbuf_sample((uintptr_t)qsort);
			qsort((int[]){ 1, 2 }, 2, sizeof(int), order);
		}
	EOF
	gcc -fPIE -pg -I"$root/include" -c calls.c
	gcc -pie -Wl,--build-id -o program calls.o runtime/*.o
	./program >capture
	expect_exit 0 profbuf extract --strict --elf program -o out capture
	expect_match stderr "samples outside the ELF file's code.*: 1$"
	expect_equal "the clone's calls" "$(calls gprof out/symbols.elf work.isra.0)" 1
	gprof -bq out/symbols.elf out/gmon.out | grep -B1 '^\[.* order ' >graph
	expect_match graph '1/1 +<unknown>'
}

# linked_bytes KIND...: what the linker's map says that the library's sections of those kinds take
linked_bytes() {
	local IFS='|' sum

	sum=$(sed '1,/^Linker script and memory map/d' "$shared/arm/map" | awk -v kinds="^[.]($*)" '
		$1 ~ /^[.]/ { section = $1 }
		$NF ~ /libprofbuf[.]a[(]/ && section ~ kinds { printf "%s + ", $(NF - 1) }')
	echo $((${sum}0))
}

test_prints_the_cost() {
	local elf=$shared/arm/firmware.elf counters text data bss size

	profbuf inspect --elf "$elf" --baud 9600 --json | jq .elf >cost
	counters=$(nm -St d "$elf" | awk '/ __profbuf_counters\./ { sum += $2 } END { print sum }')
	expect_equal "the counters" "$(jq .bytes.counters.ram cost)" "$counters"
	read -r text data bss _ < <(arm-none-eabi-size "$elf" | tail -n 1)
	expect_equal "the whole" "$(jq -c '[.bytes.whole[]]' cost)" "[$((data + bss)),$((text + data))]"
	text=$(linked_bytes text rodata) bss=$(linked_bytes bss)
	jq -e ".bytes.library | .ram == $bss and .flash <= $text and .flash > $text * 0.98" cost

	arm-none-eabi-objcopy --strip-symbol=profbuf_hooks "$elf" firmware.elf # only the counters
	size=$(profbuf merge --text --elf firmware.elf --memory "$shared/ram.bin@$ram" | wc -c)
	jq -e ".dump.text | .idle_bytes < $size and $size < .busy_bytes" cost
	jq -e '.dump.text | .busy_seconds * 960 - .busy_bytes | fabs < 0.01' cost
	profbuf inspect --elf "$elf" >report
	expect_match report "^  counters +$counters +0"
}

run_tests "$@"
