#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A clone is installed and deleted. The installation then measures one of Debian's
# DKMS modules, unedited, on the kernel that it was built for.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/debian/acpi-call.sh
source "$root/selftests/debian/acpi-call.sh"

setup() {
	git clone -q "file://$root" clone
	make -s -C clone -j"$(nproc)" install PREFIX="$PWD/prefix"
	rm -rf clone
}

test_measures_a_dkms_module() {
	local kernel

	kernel=$("$root/selftests/scripts/fetch-kernel.sh" "${KERNELS%% *}")
	PATH=$shared/prefix/bin:$PATH
	measure_acpi_call "$kernel/build"
}

run_tests "$@"
