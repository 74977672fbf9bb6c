#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The instructions that -pg adds to a call on a Cortex-M3, from a trace of them all.

# shellcheck source=selftests/bench/lib.sh
. selftests/bench/lib.sh

# As in cortex-m.c.
arcs=32
calls=3200
bare=$top/selftests/firmware/bare

compile() {
	arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -Os -ffreestanding -ffunction-sections \
		-I"$top/include" "$@"
}

# trace NAME FLAG...: records the instructions of a call, and leaves NAME.elf and NAME.log.
trace() {
	compile "${@:2}" -fno-optimize-sibling-calls -c -o "$1.o" "$bench/programs/cortex-m.c"
	compile -nostdlib -Wl,--build-id,--gc-sections -T"$bare/memory.ld" -B"$top/module/firmware/link/" \
		-L"$top/Documentation/samples/firmware/os" -o "$1.elf" "$1.o" core/*.o -lgcc
	timeout 120 qemu-system-arm -M mps2-an385 -accel tcg -nodefaults -nic none -display none \
		-semihosting -kernel "$1.elf" -singlestep -d exec,nochain -D trace 2>"$1.log"
	record "$1" "$(awk -v calls=$calls '!/^Trace/ { next }
		$NF == "fence" && last != "fence" { fences++ }
		fences == 1 && $NF != "fence" { count++ }
		{ last = $NF }
		END { if (fences == 2) print count / calls }' trace)"
}

cd "$work"
mkdir core
(cd core && compile -I"$top"/module/{core,ports/cortex-m} -c \
	"$top"/module/{core,ports/cortex-m}/*.c "$bare/board.c")
trace plain
trace ours -pg
profbuf extract --strict --elf ours.elf -o out ours.log 2>log || die "$(cat log)"
exact "the count of calls" \
	"$(profiled_calls arm-none-eabi-gprof callee out/{symbols.elf,gmon.out})" $((arcs + calls))
derive added 'a - b' ours plain
figure "A known arc on Cortex-M3" instruction-counted instructions added "at most 45"
