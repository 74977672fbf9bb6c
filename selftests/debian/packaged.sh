#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For run.sh: in a root that has the two packages and some kernels' headers, and no checkout.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/debian/acpi-call.sh
source "$(dirname "$0")/acpi-call.sh"

releases=(/lib/modules/*)
releases=("${releases[@]##*/}")

test_needs_no_root() {
	chmod a+rx "$scratch"
	chown nobody .
	HOME=$PWD setpriv --reuid=nobody --regid=nogroup --clear-groups bash -eo pipefail -c \
		"$(declare -f); measure_acpi_call /lib/modules/${releases[0]}/build"
}

test_modprobe_pulls_in_profbuf_on_each_kernel() {
	[ ${#releases[@]} -gt 1 ] || fail "there is only ${releases[*]}"
	fetch_acpi_call
	for release in "${releases[@]}"; do
		profbuf build --coverage -- make -s -C "/lib/modules/$release/build" M="$PWD/driver"
		cp driver/acpi_call.ko "/lib/modules/$release/updates/"
		depmod "$release"
		modprobe --set-version "$release" --show-depends acpi_call >order
		expect_equal "the modules to load" "$(grep -o '[a-z_]*\.ko' order | xargs)" "profbuf.ko acpi_call.ko"
	done
}

test_module_from_dkms_serves_the_driver() {
	# DKMS compresses the module if the kernel's own are compressed.
	local module=("/lib/modules/${releases[0]}"/updates/dkms/profbuf.ko*)

	cp "$scratch/needs_no_root/driver/acpi_call.ko" .
	XDG_CACHE_HOME=$scratch/needs_no_root/.cache profbuf vm --timeout 600 \
		--module "${module[0]}" --module acpi_call.ko -- profbuf status >listing
	expect_match listing '^acpi_call .* loaded'
}

run_tests needs_no_root module_from_dkms_serves_the_driver modprobe_pulls_in_profbuf_on_each_kernel
