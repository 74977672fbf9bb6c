# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # for the scripts that source this
#
# Turns the name of a kernel into a version, a flavour and the suite of Debian that has it.

# shellcheck source=userspace/vm/debian.sh
source "$(dirname "${BASH_SOURCE[0]}")/debian.sh"

# Where a kernel is looked for, in this order.
suites=(host stable stable-backports oldstable oldoldstable unstable)

# newest_package REGEX PREFIX: of those in the suite in use whose names begin so and match
newest_package() {
	apt_cache pkgnames "$2" | { grep -E -- "$1" || true; } | sort -V | tail -n 1
}

# find_suite REGEX PREFIX [ARCHITECTURE]: sets package, and uses the first suite that has one
find_suite() {
	local candidate

	for candidate in "${suites[@]}"; do
		use_suite "$candidate" "${@:3}"
		package=$(newest_package "$1" "$2")
		[ ! "$package" ] || return 0
	done
	die "no release of Debian has the kernel $name" \
		"run 'apt-get update', name another version, or give an image with --kernel"
}

# Prints the version that "default" or "newest" stands for. The answer is kept for a day.
version_of_alias() {
	local answer=$cache/apt/$1.version package

	if ! is_fresh "$answer"; then
		if [ "$1" = newest ]; then
			use_suite stable-backports
			package=$(newest_package '^linux-image-[0-9]+\.[0-9]+\.' linux-image-)
		else
			use_suite host
			package=$(dependencies "linux-image-$(dpkg --print-architecture)" '^linux-image-[0-9]') || true
		fi
		[[ $package =~ ^linux-image-([0-9]+\.[0-9]+) ]] ||
			die "apt does not know Debian's $1 kernel; run 'apt-get update', or name a version"
		mkdir -p "${answer%/*}"
		echo "${BASH_REMATCH[1]}" >"$answer.$BASHPID"
		mv "$answer.$BASHPID" "$answer"
	fi
	cat "$answer"
}

# choose_kernel NAME: sets name, then version and flavour or else release, and chooses the machine
choose_kernel() {
	name=$1 version='' flavour='' release=''
	if [[ $name =~ ^(default|newest)(-[a-z0-9]+)?$ ]]; then
		name=$(version_of_alias "${BASH_REMATCH[1]}")${BASH_REMATCH[2]} || exit
	fi
	if [[ $name =~ ^[0-9]+\.[0-9]+\.[0-9][A-Za-z0-9.+~_-]*$ ]]; then
		release=$name
	elif [[ $name =~ ^([0-9]+\.[0-9]+)(-[a-z0-9]+)?$ ]]; then
		version=${BASH_REMATCH[1]}
	else
		return 1
	fi
	case $name in
	*-arm64) choose_machine arm64 && flavour=cloud-arm64 ;;
	*-i386 | *-686*) choose_machine i386 && flavour=686-pae ;;
	*-ppc64el) choose_machine ppc64el && flavour=powerpc64le ;;
	*-riscv64) choose_machine riscv64 && flavour=riscv64 ;;
	*-rt) choose_machine amd64 && flavour=rt-amd64 ;;
	*-*) choose_machine amd64 ;; # a release, or a kernel that the tests have built
	*) choose_machine amd64 && flavour=cloud-amd64 ;;
	esac
}
