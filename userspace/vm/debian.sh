# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Downloads Debian's packages with apt, and unpacks them into the user's cache.
# Nothing is installed, and the host's apt and dpkg are left as they are.

# shellcheck source=userspace/vm/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

export LC_ALL=C
apt_options=()

apt_get() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" "${apt_options[@]}" "$@" >&2
}

apt_cache() {
	apt-cache "${apt_options[@]}" "$@"
}

# Prints the lines of a sources.list for a suite, on the mirror that the host uses.
list_sources() {
	local mirror

	# shellcheck disable=SC2016 # apt expands this
	read -r mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian') ||
		die "apt has no list of packages from Debian; on Debian, run 'apt-get update'" \
			"elsewhere, see \"Other kernels\" in Documentation/drivers.md"
	echo "deb $mirror $1 main"
	[[ $1 != *-backports ]] || echo "deb $mirror ${1%-backports} main"
}

# use_suite SUITE [ARCHITECTURE]: makes apt see those packages, from now on
#
# SUITE is one of Debian's, such as stable, or "host" for the system's own sources. The
# package lists of any other suite or architecture are kept in the cache.
use_suite() {
	local architecture state

	command -v apt-get >/dev/null ||
		die "${target-the kernel} is missing, and only Debian's packages can be fetched" \
			"give a kernel of your own: see \"Other kernels\" in Documentation/drivers.md"
	suite=$1 architecture=${2-$(dpkg --print-architecture)} apt_options=()
	[ "$suite $architecture" != "host $(dpkg --print-architecture)" ] || return 0

	state=$cache/apt/$suite-$architecture
	mkdir -p "$state"/{lists,archives}/partial
	apt_options=(-o "Dir::State=$state" -o "Dir::Cache=$state" -o Dir::State::status=/dev/null
		-o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
		-o Dir::Cache::pkgcache=pkgcache.bin -o Dir::Etc::Preferences=/dev/null
		-o Dir::Etc::PreferencesParts=/dev/null)
	[ "$suite" = host ] || apt_options+=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
	(
		flock 9
		! is_fresh "$state/updated" || exit 0
		echo "profbuf: reading the list of $architecture packages of $suite into $state" >&2
		[ "$suite" = host ] || list_sources "$suite" >"$state/sources.list"
		apt_get update --allow-releaseinfo-change ||
			die "apt could not fetch that list; check the network and apt's sources"
		touch "$state/updated"
	) 9>"$state.lock"
}

# is_fresh FILE: it was written less than a day ago
is_fresh() {
	[ "$(find "$1" -maxdepth 0 -mtime 0 2>/dev/null)" ]
}

# dependencies PACKAGE REGEX: prints those of its direct dependencies that match
dependencies() {
	apt_cache depends "$1" 2>/dev/null | awk -v name="$2" '$1 == "Depends:" && $2 ~ name { print $2 }'
}

# fetch_into FOLDER APT_COMMAND...: unpacks what the command leaves in the current folder
fetch_into() {
	local deb

	apt_get "${@:2}" || die "the download failed; run 'apt-get update' and try again"
	for deb in *.deb; do
		dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
}

# unpack FOLDER PACKAGE...
unpack() {
	echo "profbuf: downloading ${*:2} into $cache" >&2
	fetch_into "$1" download "${@:2}"
}

# The same, with all that the packages depend on. It is not for the host's own suite.
unpack_with_dependencies() {
	echo "profbuf: downloading ${*:2}, and what they need, into $cache" >&2
	fetch_into "$1" install --download-only --no-install-recommends -o Debug::NoLocking=1 \
		-o "Dir::Cache::archives=$PWD" "${@:2}"
	rm -rf partial lock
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
