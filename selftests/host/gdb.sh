#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# GDB's profbuf-dump against QEMU's GDB server, judged by what the firmware itself then sends.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"

gdb=(timeout 300 gdb-multiarch -nx -q -iex 'set debuginfod enabled off' -iex 'set confirm off'
	-x "$root/userspace/gdb/profbuf-gdb.py")
machine=(-accel tcg -icount shift=5 -nodefaults -display none -no-reboot -S -gdb chardev:gdb)

# await COMMAND...: until it succeeds
await() {
	local deadline=$((SECONDS + 300))

	until "$@"; do
		((SECONDS < deadline)) || fail "it never came true: $*"
		sleep 0.05
	done
}

# serve COMMAND...: starts a QEMU that listens at ./socket, with its output in ./log
serve() {
	timeout 300 "$@" >log 2>qemu.log &
	server=$!
	trap 'kill "$server" 2>/dev/null || true' EXIT
	await grep -q " 00010000 .* $PWD/socket\$" /proc/net/unix
}

# boot ELF QEMU ARGUMENT...
boot() {
	serve "${@:2}" "${machine[@]}" -serial stdio -kernel "$1" \
		-chardev "socket,id=gdb,path=$PWD/socket,server=on,wait=off"
}

# debug ELF COMMAND...: leaves ./said. QEMU may end before GDB has let go, so its status means nothing.
debug() {
	local command options=(-ex 'target remote socket')

	for command in "${@:2}"; do
		options+=(-ex "$command")
	done
	"${gdb[@]}" -batch "${options[@]}" "$1" >said 2>&1 || true
}

# expect_same ELF: reads the target where it calls profbuf_dump(), and leaves ./read.json. The file
# must have the image's name.
expect_same() {
	debug "$1" 'break *profbuf_dump' continue 'profbuf-dump "my capture"' "info symbol \$pc" delete detach
	expect_match said 'wrote .*/my capture$'
	expect_match said '^profbuf_dump in section'
	wait "$server"
	trap - EXIT
	profbuf export --format json --elf "$1" log | jq 'del(.findings)' >sent.json
	profbuf export --format json --elf "$1" 'my capture' | jq 'del(.findings)' >read.json
	diff sent.json read.json
}

test_rtos_on_cortex_m() {
	local bytes

	make_sample mps2
	boot firmware.elf qemu-system-arm -M mps2-an385
	cp firmware.elf sample
	expect_same sample
	jq -e '.coverage.lines.hit > 20 and .totals.calls > 1000 and .totals.samples > 10 and
		(.tasks | length) == 3' read.json
	# The tables take 9,216 bytes. The tasks' stacks are not needed.
	bytes=$(grep -oP 'read \K\d+(?= bytes)' said)
	expect_between "the bytes that were read" "$bytes" 9216 11264
}

test_timed_calls_on_riscv() {
	make_sample virt VPATH="$root/selftests/firmware" SOURCES=timers.c PROFBUF_TIMING=y \
		PROFBUF_COVERAGE=n PROFBUF_CALLS=n
	boot firmware.elf qemu-system-riscv32 -M virt -bios none
	cp firmware.elf timers
	expect_same timers
	jq -e '.totals.self_ns > 0 and .timers[0].calls > 0 and (.losses | length) > 0' read.json
}

test_stacks_packed_samples_and_their_rate() {
	make_sample mps2 VPATH="$root/selftests/firmware/time" SOURCES="tree.c samples.c cases.c" \
		PROFBUF_TIMING=y PROFBUF_EXCLUDE="os/* cases.c samples.c" PROFBUF_COVERAGE=n PROFBUF_CALLS=n
	boot firmware.elf qemu-system-arm -M mps2-an385
	cp firmware.elf time
	expect_same time
	jq -e '.sample_rate == 1000 and ([.losses[].cause] | sort) == [20, 21]' read.json
	profbuf export --format folded --elf time log >sent.txt
	profbuf export --format folded --elf time 'my capture' >read.txt
	expect_match read.txt '^net;receive;copy [1-9]'
	diff sent.txt read.txt
}

# process CC EMULATOR FLAG: with 64-bit words, a table for each thread, and lost samples
process() {
	echo 'void leaf(void) {} void work(int times) { while (times--) leaf(); }' >work.c
	"$1" -fno-pie "$3" -c work.c
	"$1" -static -pthread -Wl,--build-id -o program -I"$root"/{include,module/core,module/ports/hosted} \
		work.o "$root"/module/{core,ports/hosted}/*.c "$root/selftests/programs/debugged.c" -latomic
	serve "$2" -g "$PWD/socket" ./program
	expect_same program
	jq -e '(.functions[] | select(.name == "leaf") | .calls == 12) and
		.losses[0].count > 0 and .totals.samples + .losses[0].count == 40' read.json
}

test_threads_on_x86_64() { process gcc qemu-x86_64 -pg; }

test_timed_threads_on_s390x() {
	TIMED=1 process s390x-linux-gnu-gcc qemu-s390x -finstrument-functions
	jq -e '.stacks.paths[] | select(.functions == ["work", "leaf"]) | .timed_calls == 12' read.json
}

# endless FLAG...: ./firmware.elf, which has no code to send anything, and an instrumented handler
endless() {
	cp "$root"/Documentation/samples/bare-metal/{Makefile,board.*} .
	ln -sfn "$root" profbuf
	sed -i 's/^\treset,$/& [11] = handler,/; s/^static void reset/void handler(void);\n&/' board.c
	echo 'volatile int sink; void handler(void) { sink++; }' >hexsum.c
	cat >main.c <<-'EOF'
		#include <profbuf/profbuf.h>
		static uint64_t arcs[PROFBUF_TABLE_WORDS(16)];
		__attribute__((noipa)) void idle(void) { for (;;) __asm__("wfi"); }
		int main(void)
		{
			profbuf_calls_start(arcs, sizeof(arcs));
			__asm__ volatile("svc 0; svc 0; svc 0");
			idle();
			return 0;
		}
	EOF
	make -s firmware.elf "$@"
}

# expect_handled ARGUMENT...: for a report
expect_handled() {
	profbuf report --strict --json --elf firmware.elf "$@" >report.json
	jq -e '.coverage.functions.hit == 1 and
		(.functions[] | select(.name == "handler") | .callers == [.callers[0]] and
		 .callers[0].name == "<interrupt>" and .calls == 3)' report.json
}

test_running_target_goes_on() {
	local debugger

	endless CFLAGS='-mcpu=cortex-m3 -mthumb -Os -ffreestanding -flto'
	boot firmware.elf qemu-system-arm -M mps2-an385
	mkfifo commands
	"${gdb[@]}" -ex 'target remote socket' -ex 'tbreak *idle' -ex continue firmware.elf \
		<commands >said 2>&1 &
	debugger=$!
	exec 3>commands
	printf '%s\n' 'continue &' 'profbuf-dump capture' >&3
	await grep -sqE 'profbuf: |Error' said
	printf '%s\n' 'python print("running:", gdb.selected_thread().is_running())' >&3
	await grep -q running: said
	expect_match said 'running: True'
	exec 3>&-
	wait "$debugger" || true
	expect_handled capture
}

test_refusals() {
	local size

	endless
	cp firmware.elf other.elf
	sed -i 's/svc 0; svc 0; svc 0/nop; nop; nop; nop; &/' main.c
	make -s firmware.elf
	expect_exit 1 "${gdb[@]}" -batch -ex 'profbuf-dump capture' firmware.elf
	expect_match stderr 'there is no target'

	boot firmware.elf qemu-system-arm -M mps2-an385
	debug firmware.elf 'profbuf-dump early' 'break *idle' continue 'profbuf-dump absent/capture' \
		'dump binary memory ram.bin 0x20000000 0x20000400' \
		'file other.elf' 'set trust-readonly-sections on' 'profbuf-dump capture' \
		'profbuf-dump right firmware.elf' disconnect
	expect_match said 'past its start-up'
	expect_match said 'cannot write .*absent/capture'
	expect_match said 'from another build'
	[ ! -e early ] && [ ! -e capture ] || fail "a capture was written"
	expect_handled right

	# A dump of RAM alone has no build id.
	expect_handled --memory ram.bin@0x20000000
	profbuf merge --elf other.elf --elf firmware.elf --memory ram.bin@0x20000000 -o chosen
	expect_handled chosen

	size=$(($("${cross}nm" firmware.elf | awk '$3 == "arcs" { print "0x" $1 }') - 0x20000000))
	head -c $((size + 100)) ram.bin >low
	tail -c +$((size + 201)) ram.bin >high
	expect_exit 3 profbuf report --elf firmware.elf --memory low@0x20000000 \
		--memory "high@$((0x20000000 + size + 200))"
	expect_match stderr 'does not cover the table of calls'
}

# With no counters and no build id to go by, the table itself must give another build away.
test_calls_alone() {
	endless PROFBUF_COVERAGE=n
	boot firmware.elf qemu-system-arm -M mps2-an385
	debug firmware.elf 'break *idle' continue 'profbuf-dump capture' \
		'dump binary memory ram.bin 0x20000000 0x20000400' disconnect
	profbuf report --strict --json --elf firmware.elf capture | jq -e '.totals.calls == 3'

	sed -i 's/svc 0; svc 0; svc 0/nop; nop; &/' main.c
	make -s firmware.elf PROFBUF_COVERAGE=n
	expect_exit 1 profbuf report --elf firmware.elf --memory ram.bin@0x20000000
	expect_match stderr 'table of calls is from another build'
}

run_tests "$@"
