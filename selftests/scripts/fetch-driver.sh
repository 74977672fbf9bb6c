#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-driver.sh PACKAGE: prints a folder in the user's cache that holds one of Debian's
# -dkms packages. The package is only unpacked, so nothing is built for the host's kernel.

# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/../../userspace/vm/debian.sh"

make_driver() {
	use_suite host
	unpack . "$package"
}

package=${1-}
[[ $# = 1 && $package =~ ^[a-z0-9-]+-dkms$ ]] || die "usage: ${0##*/} PACKAGE, such as acpi-call-dkms"
provide "drivers/$package" make_driver usr/src
