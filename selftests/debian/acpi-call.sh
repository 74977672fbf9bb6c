# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a newcomer does with the profbuf on PATH, to Debian's acpi-call-dkms. It needs no root.

# Into the folder "driver".
fetch_acpi_call() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download acpi-call-dkms
	dpkg-deb -x acpi-call-dkms_*.deb package
	cp -R package/usr/src/acpi-call-* driver
}

# measure_acpi_call KDIR
measure_acpi_call() {
	fetch_acpi_call
	profbuf build --coverage -- make -s -C "$1" M="$PWD/driver"
	profbuf doctor --kdir "$1" driver/acpi_call.ko >checks
	expect_match checks 'acpi_call.ko is instrumented; coverage$'

	cat >test.sh <<-'EOF'
		#!/bin/sh
		profbuf start --calls acpi_call
		for i in 1 2 3 4 5 6 7; do echo '\_SB.HPET._STA' >/proc/acpi/call; done
		exit 42
	EOF
	chmod +x test.sh
	expect_exit 42 profbuf vm --timeout 600 --module driver/acpi_call.ko -o out -- ./test.sh

	profbuf extract --strict -o result out/capture.pbuf
	expect_seven_writes result
}

# expect_seven_writes FOLDER: in what "extract" wrote. Newer lcov has FNA records for FNDA.
expect_seven_writes() {
	lcov -q -c -d "$1/gcda" -o cov.info
	expect_match cov.info '^(FNDA:|FNA:[0-9]+,)7,acpi_proc_write$'
	gprof --brief --graph "$1/symbols.elf" "$1/gmon.out" >graph
	expect_match graph ' 7/7 +proc_reg_write'
}
