#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The README's commands and the packages, each in a new Debian root that has only git and make.
# It takes the last commit. It needs root.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

clean=${XDG_CACHE_HOME:-$HOME/.cache}/profbuf/debian-root
flavours=(cloud-amd64 amd64)

# The release and the mirrors are the host's.
setup() {
	local suite mirror

	[ "$(id -u)" = 0 ] || fail "debootstrap and chroot need root"
	[ ! -d "$clean" ] || return 0
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' | sort -uk 2 >mirrors
	read -r mirror suite <mirrors
	rm -rf "$clean.draft"
	debootstrap --variant=minbase --include=git,make "$suite" "$clean.draft" "$mirror"
	sed 's/.*/deb & main/' mirrors >"$clean.draft/etc/apt/sources.list"
	echo force-unsafe-io >"$clean.draft/etc/dpkg/dpkg.cfg.d/no-sync"
	mv "$clean.draft" "$clean"
}

# inside ROOT SCRIPT: the mounts end with the script, so no "rm -r" can reach through them.
inside() {
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --mount sh -ec '
		mount -t proc proc "$1/proc"
		mount --rbind /dev "$1/dev"
		exec env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
			chroot "$1" bash -exo pipefail -c "$2"' - "$PWD/$1" "$2"
}

new_root_with_clone() {
	cp -a "$clean" "$1"
	git clone -q "file://$root" "$1/profbuf"
}

test_readme_commands_work() {
	new_root_with_clone fresh
	inside fresh 'cd /profbuf; make demo; make test'
	expect_match fresh/profbuf/build/demo/fat.info '^LH:[1-9]'
}

test_packages_measure_a_dkms_module() {
	new_root_with_clone builder
	inside builder '
		cd /profbuf
		make deb
		apt-get -qq install --no-install-recommends lintian systemd
		lintian --fail-on error build/deb/*.changes'

	cp -a "$clean" user
	mkdir -p user/tests/debian
	cp builder/profbuf/build/deb/profbuf{,-dkms}_*.deb user/tests
	cp "$root/selftests/ktap.sh" user/tests
	cp "$root"/selftests/debian/{acpi-call,packaged}.sh user/tests/debian
	inside builder '
		apt-get -qq install --no-install-recommends /profbuf/build/deb/profbuf_*.deb
		systemd-analyze verify --man=no profbuf-stream.service profbuf-collect.service'
	inside user "
		apt-get -qq update
		apt-get -qq install --no-install-recommends /tests/*.deb busybox-static cpio lcov \
			qemu-system-x86 xz-utils
		apt-get -qq install --no-install-recommends ${flavours[*]/#/linux-headers-}
		bash /tests/debian/packaged.sh"
}

run_tests "$@"
