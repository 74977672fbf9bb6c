#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The README's commands and the packages, in new roots of the Debian release in $DEBIAN_SUITE.
# Each root begins with only git and make. It takes the last commit. It needs root.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

suite=${DEBIAN_SUITE:?name a release of Debian, such as trixie}
roots=${XDG_CACHE_HOME:-$HOME/.cache}/profbuf/debian-roots
clean=$roots/$suite
PATH=$PATH:/usr/sbin:/sbin

# Roots are large and have device files, and /tmp is often a tmpfs that allows none.
export TMPDIR=$roots
mkdir -p "$roots"

# mirror LABEL: where the host's apt gets that archive
mirror() {
	# shellcheck disable=SC2016 # apt expands this
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

setup() {
	local main security

	[ "$(id -u)" = 0 ] || fail "debootstrap and chroot need root"
	[ ! -d "$clean" ] || return 0
	main=$(mirror Debian) security=$(mirror Debian-Security)
	[ "$main" ] || fail "apt knows no mirror of Debian; add one, and run 'apt-get update'"
	rm -rf "$clean.draft"
	unshare --mount debootstrap --variant=minbase --include=git,make "$suite" "$clean.draft" "$main"
	if [[ $security && $suite != sid && $suite != unstable ]]; then
		echo "deb $security $suite-security main" >>"$clean.draft/etc/apt/sources.list"
	fi
	echo force-unsafe-io >"$clean.draft/etc/dpkg/dpkg.cfg.d/no-sync"
	echo '127.0.0.1 localhost' >"$clean.draft/etc/hosts"
	rm "$clean.draft"/var/cache/apt/archives/*.deb
	mv "$clean.draft" "$clean"
}

# inside ROOT SCRIPT: the mounts end with the script, so no "rm -r" can reach through them.
# INITRD=No saves the time that a kernel's package would spend on an initramfs.
inside() {
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare --mount sh -ec '
		mount --bind "$1" "$1"
		mount -t proc proc "$1/proc"
		mount -t devpts -o newinstance devpts "$1/dev/pts"
		cd "$1"
		mount --move . / # a plain chroot would forbid the namespaces of "profbuf vm"
		exec env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive INITRD=No \
			chroot . bash -exo pipefail -c "$2"' - "$(realpath "$1")" "$2"
}

# A root uses the host's mirror, so it follows the host's rule on the age of that mirror's lists.
new_root() {
	cp -a "$clean" "$1"
	apt-config dump Acquire::Check-Valid-Until >"$1/etc/apt/apt.conf.d/50as-on-the-host"
}

new_root_with_clone() {
	new_root "$1"
	git clone -q "file://$root" "$1/profbuf"
}

# once FUNCTION: makes a root that several tests use
once() {
	[ ! -e "$shared/$1.done" ] || return 0
	mkdir "$shared/$1.begun" || fail "$1 failed in an earlier test"
	"$1"
	touch "$shared/$1.done"
}

make_builder() {
	new_root_with_clone "$shared/builder"
	inside "$shared/builder" 'cd /profbuf; make deb'
}

# It has the packages and two kernels, and no checkout.
make_user() {
	once make_builder
	new_root "$shared/user"
	mkdir -p "$shared/user/tests"
	cp -R "$shared"/builder/profbuf/{build/deb/profbuf{,-dkms}_*.deb,selftests/{ktap.sh,debian}} \
		"$shared/user/tests"
	inside "$shared/user" '
		apt-get -qq update
		apt-get -qq install --no-install-recommends /tests/*.deb busybox-static cpio lcov \
			qemu-system-x86 systemd xz-utils
		apt-get -qq install --no-install-recommends linux-image-cloud-amd64 linux-headers-{cloud-,}amd64
		apt-get clean'
}

test_readme_commands_work() {
	new_root_with_clone fresh
	inside fresh 'cd /profbuf; make demo; make test'
	expect_match fresh/profbuf/build/demo/fat.info '^LH:[1-9]'
}

test_packages_pass_lintian() {
	once make_builder
	inside "$shared/builder" '
		apt-get -qq install --no-install-recommends lintian
		lintian --fail-on error /profbuf/build/deb/*.changes'
}

test_packages_measure_a_dkms_module() {
	once make_user
	inside "$shared/user" 'bash /tests/debian/packaged.sh'
}

# boot ROOT: from a copy in the file "disk". The cloud kernel has NVMe and ext4 built in.
boot() {
	mke2fs -q -t ext4 -O ^has_journal -d "$1" disk 4G
	timeout --foreground --kill-after=5 600 qemu-system-x86_64 -accel tcg -m 1024 \
		-nodefaults -no-user-config -nic none -display none -no-reboot -serial file:console \
		-drive file=disk,format=raw,if=none,id=root,cache=unsafe -device nvme,drive=root,serial=root \
		-kernel "$1"/boot/vmlinuz-*-cloud-amd64 \
		-append "root=/dev/nvme0n1 rootwait rw init=/lib/systemd/systemd console=ttyS0 loglevel=5 \
			oops=panic panic_on_warn=1 panic=-1 no_timer_check cryptomgr.notests systemd.show_status=no \
			systemd.log_color=no systemd.journald.forward_to_console=yes"
}

test_services_stream_with_a_key() {
	local status=0

	once make_user
	inside "$shared/user" 'bash /tests/debian/services.sh prepare'
	boot "$shared/user" || status=$?
	grep -aiE 'profbuf|bash\[|panic' console || cat console
	expect_equal "QEMU's status" "$status" 0
	debugfs -R "rdump /var/lib/private/profbuf /services/verdict $shared/user/services" disk
	inside "$shared/user" 'bash /tests/debian/services.sh judge'
}

run_tests "$@"
