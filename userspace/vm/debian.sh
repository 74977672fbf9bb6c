# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Unpacks Debian's packages into the user's cache. Nothing is installed.

# shellcheck source=userspace/vm/machines.sh
source "$(dirname "${BASH_SOURCE[0]}")/machines.sh"

set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

apt_options=()

die() {
	printf 'profbuf: %s\n' "$@" >&2
	exit 1
}

# choose_kernel NAME: sets version and flavour, or else release, and chooses the machine
# shellcheck disable=SC2034 # for the scripts that source this
choose_kernel() {
	version='' flavour='' release=''
	if [[ $1 =~ ^[0-9]+\.[0-9]+\.[0-9][A-Za-z0-9.+~_-]*$ ]]; then
		release=$1
	elif [[ $1 =~ ^([0-9]+\.[0-9]+)(-[a-z0-9]+)?$ ]]; then
		version=${BASH_REMATCH[1]}
	else
		return 1
	fi
	case $1 in
	*-arm64) choose_machine arm64 && flavour=cloud-arm64 ;;
	*-i386 | *-686*) choose_machine i386 && flavour=686-pae ;;
	*-rt) choose_machine amd64 && flavour=rt-amd64 ;;
	*-*) choose_machine amd64 ;; # a release, or a kernel that the tests have built
	*) choose_machine amd64 && flavour=cloud-amd64 ;;
	esac
}

need_apt() {
	command -v apt-get >/dev/null ||
		die "$target is missing, and only Debian's packages can be fetched" \
			"give a kernel of your own: see \"Other kernels\" in Documentation/vm.md"
}

apt_get() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" "${apt_options[@]}" "$@" >&2
}

# Makes apt see the chosen machine's packages. A foreign machine's lists are kept in the
# cache, so the system's apt and dpkg never learn of another architecture.
use_machines_packages() {
	local state=$cache/apt/$machine

	need_apt
	[ "$foreign" ] || return 0
	mkdir -p "$state"/{lists,archives}/partial
	apt_options=(-o "Dir::State=$state" -o "Dir::Cache=$state" -o Dir::State::status=/dev/null
		-o "APT::Architecture=$machine" -o "APT::Architectures=$machine")
	exec {apt_lock}>"$state.lock"
	flock "$apt_lock"
	echo "profbuf: reading the list of $machine packages into $state" >&2
	apt_get update || die "apt could not fetch that list; check the network and apt's sources"
}

use_hosts_packages() {
	apt_options=()
}

# dependencies PACKAGE REGEX
dependencies() {
	apt-cache "${apt_options[@]}" depends "$1" 2>/dev/null |
		awk -v name="$2" '$1 == "Depends:" && $2 ~ name { print $2 }'
}

# unpack FOLDER PACKAGE...
unpack() {
	local folder=$1 deb

	shift
	echo "profbuf: downloading $* into $cache" >&2
	apt_get download "$@" || die "the download failed; run 'apt-get update' and try again"
	for deb in *.deb; do
		dpkg-deb -x "$deb" "$folder"
		rm "$deb"
	done
}

has_all() {
	local file

	for file; do
		[ -e "$target/$file" ] || return
	done
}

# provide FOLDER FUNCTION FILE...: prints the path of FOLDER in the cache
#
# Unless FOLDER holds every FILE, FUNCTION fills a draft that then takes its place.
# A run that is interrupted leaves only the draft, which the next discards.
provide() (
	target=$cache/$1
	fill=$2
	shift 2
	if ! has_all "$@"; then
		mkdir -p "${target%/*}"
		exec {lock}>"$target.lock"
		flock "$lock"
	fi
	if ! has_all "$@"; then
		rm -rf "$target.draft"
		mkdir "$target.draft"
		cd "$target.draft"
		"$fill"
		rm -rf "$target"
		mv "$target.draft" "$target"
	fi
	echo "$target"
)
