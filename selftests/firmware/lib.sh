# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Building and running firmware, and asking the cross gcov and gprof about ./out.

# shellcheck source=selftests/ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../ktap.sh"

sample=$root/Documentation/samples/firmware
cross=arm-none-eabi-

# dirty_ram MACHINE: QEMU's flags for RAM that is not zero at power-on, as a real part's is not
dirty_ram() {
	local address=0x20000000 size=256K

	[ "$1" != virt ] || address=0x80400000
	[ "$1" != microbit ] || size=16K
	head -c $size /dev/zero | tr '\0' '\245' >dirt
	echo "-device loader,file=$PWD/dirt,addr=$address,force-raw=on"
}

# run_semihosted MACHINE: runs ./firmware.elf, and leaves ./log
run_semihosted() {
	local flags

	# QEMU would zero the RAM that an ELF file describes.
	arm-none-eabi-objcopy -O binary firmware.elf flash
	read -ra flags <<<"$(dirty_ram "$1")"
	timeout 120 qemu-system-arm -M "$1" -accel tcg -icount shift=5 -nodefaults \
		-display none -chardev file,id=log,path=log -semihosting-config enable=on,chardev=log \
		"${flags[@]}" -kernel flash
}

# make_sample BOARD ARGUMENT...: boards keep their library from test to test
make_sample() {
	[ "$1" = mps2 ] || cross=riscv64-unknown-elf-
	mkdir -p "$shared"
	make -s -C "$sample" O="$PWD" PROFBUF_OUT="$shared/$1" BOARD="$1" "${@:2}"
}

# run_sample BOARD ARGUMENT...: leaves ./log and ./out
run_sample() {
	make_sample "$@" QEMU_FLAGS="$(dirty_ram "$1")" run >log 2>qemu.log || fail "$(cat qemu.log)"
	expect_equal "what the build and QEMU said" "$(cat qemu.log)" ""
	profbuf extract --elf firmware.elf -o out log
}

# logged TEXT: the number that the firmware printed after it
logged() {
	sed -n "s/^$1 \([0-9]*\)\r$/\1/p" log | grep .
}

# hits OBJECT TEXT [FOLDER]: how often the source line with that text ran
hits() {
	find "${3:-out}" -name "$1.gcda" -exec "${cross}gcov" -t {} + |
		awk -v text="$2" 'index($0, text) && !found++ { print $1 + 0 }'
}

# calls CALLER CALLEE [FOLDER]
calls() {
	"${cross}gprof" -b -q --no-demangle "${3:-out}"/{symbols.elf,gmon.out} | awk -v from="$1" -v to="$2" '
		/^-----/ { count = 0 }
		/^ / && $(NF - 1) == from { count = $(NF - 2) + 0 }
		/^\[/ && $(NF - 1) == to { print count + 0; found = 1 }
		END { if (!found) print 0 }'
}

# samples REGEX: those in the functions that match, at 1,000 a second
samples() {
	"${cross}gprof" -b -p --no-demangle out/{symbols.elf,gmon.out} | awk -v names="^($1)$" '
		$1 ~ /^[0-9.]+$/ && $NF ~ names { seconds += $3 }
		END { printf "%.0f\n", seconds * 1000 }'
}

# expect_between WHAT ACTUAL LEAST MOST
expect_between() {
	(($2 >= $3 && $2 <= $4)) || fail "$1 is $2, expected $3 to $4"
}
