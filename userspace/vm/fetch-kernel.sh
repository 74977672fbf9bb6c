#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks one of Debian's kernels into the user's cache, unless it is there, and prints its folder.
#
#   fetch-kernel.sh KERNEL                 vmlinuz, build (a KDIR) and modules
#   fetch-kernel.sh KERNEL source PATH...  those parts of its source tree
#   fetch-kernel.sh KERNEL archive         linux.tar.xz, the whole source tree
#   fetch-kernel.sh KERNEL env             no folder, but the shell exports to build with, if any
#
# KERNEL is a release such as 6.1.0-28-amd64, or a version such as 6.1 for its newest release.
# The version can be "default", for the host's distribution, or "newest", and may end in
# -arm64, -i386 or -rt.

# shellcheck disable=SC2031 # provide() sets target in the subshell that calls the make_ functions
# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/debian.sh"

# The suites in which a kernel is looked for, in this order.
suites=(host stable stable-backports oldstable oldoldstable unstable)

# newest_package REGEX PREFIX: prints the newest in the current suite whose name matches both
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

suite_is_newer_than_host() {
	local theirs ours

	theirs=$(apt_cache show --no-all-versions libc6 | sed -n 's/^Version: \([^-]*\).*/\1/p')
	ours=$(getconf GNU_LIBC_VERSION)
	dpkg --compare-versions "$theirs" gt "${ours#* }"
}

# run_with_own_libraries FOLDER...: replaces each program there by a script that starts it
# with the loader and the libraries that were unpacked in ./root
run_with_own_libraries() {
	local loader file

	loader=$(compgen -G "root/usr/lib/$(uname -m)-linux-gnu/ld-linux*")
	find "$@" -type f -perm /111 ! -name '*.so*' | while read -r file; do
		[ "$(head -c 4 "$file" | tr -d '\0')" = $'\177ELF' ] || continue
		mv "$file" "$file.elf"
		# shellcheck disable=SC2016 # the script expands these
		printf '#!/bin/sh\nexec %q --library-path %q --argv0 "$0" %q "$@"\n' \
			"$target/$loader" "$target/${loader%/*}" "$target/$file.elf" >"$file"
		chmod +x "$file"
	done
}

# bring_toolchain KBUILD_PACKAGE GCC VARIABLES_FILE: unpacks the compiler of the kernel's own suite
bring_toolchain() {
	local prefix=$target/root/usr/bin/$triplet- folder

	unpack_with_dependencies root "$1" "$2${foreign:+-$triplet}" "$2-plugin-dev${foreign:+-$triplet}"
	run_with_own_libraries root/usr/{bin,libexec,lib/linux-kbuild-*}
	for folder in root/usr/libexec/gcc*/"$triplet"/*; do
		ln -s "${prefix}as" "$folder/as"
	done
	cat >>"$3" <<-EOF
		override CROSS_COMPILE = $prefix
		PAHOLE = $target/root/usr/bin/pahole
	EOF
	mkdir bin
	ln -s "$prefix$2" bin/kernel-gcc
	ln -s "$prefix$2" bin/ # "profbuf doctor" looks for this name
	ln -s "$prefix${2/gcc/gcov}" bin/gcov
	ln -s "$prefix${2/gcc/gcov-dump}" bin/gcov-dump
}

# add_toolchain KBUILD_PACKAGE VARIABLES_FILE: gives the headers in ./root tools that run on this host
#
# The configuration of a newer release's kernel asks for flags that an older compiler lacks,
# and its programs need a newer C library. An older release's kernel takes the host's compiler,
# if the host has one for its machine.
add_toolchain() {
	use_suite "$suite" # Kbuild's programs run on the host, and serve every architecture.
	if suite_is_newer_than_host || { [ "$suite" != host ] && ! command -v "$triplet-gcc" >/dev/null; }; then
		bring_toolchain "$1" "$(grep -om 1 'gcc-[0-9]*' "$2")" "$2"
	else
		unpack root "$1"
		[ "$suite" = host ] || sed -i 's/gcc-[0-9]*/gcc/' "$2"
	fi
}

find_release() {
	if [ "$release" ]; then
		find_suite "^linux-image-${release//+/\\+}\$" "linux-image-$release" "$machine"
	elif [ "$flavour" ]; then
		find_suite "^linux-image-[0-9.]+(-[0-9]+|\\+[a-z0-9.]+)-$flavour\$" "linux-image-$version." "$machine"
	else
		die "the cache lacks $name, and Debian has no such kernel; name a flavour of arm64, i386 or rt"
	fi
	release=${package#linux-image-}
}

make_kernel() {
	local headers kbuild parts modules

	find_release
	headers=root/usr/src/linux-headers-$release
	kbuild=$(dependencies "linux-headers-$release" '^linux-kbuild-')
	# Newer images are split into several packages, on which the one named "image" depends.
	mapfile -t parts < <(dependencies "linux-image-$release" '^linux-(base|binary|modules)-[0-9]'
		dependencies "linux-headers-$release" '^linux-headers-')
	unpack root "linux-image-$release" "linux-headers-$release" "${parts[@]}"
	add_toolchain "$kbuild" "$headers/.kernelvariables"

	# Debian's Makefile reaches the common headers through /usr/src.
	# shellcheck disable=SC2016 # make expands this
	sed -i 's|/usr/src/|$(abspath $(dir $(realpath $(lastword $(MAKEFILE_LIST))))..)/|' "$headers/Makefile"

	modules=$(find root -type d -path "*/lib/modules/$release/kernel")
	ln -s "${modules%/kernel}" modules
	ln -s "$(find root -path root/usr/src -prune -o -type f -name 'vmlinu[xz]*' -print -quit)" vmlinuz
	ln -s "$headers" build
}

make_archive() {
	find_suite "^linux-source-$version\$" linux-source-
	unpack root "linux-source-$version"
	mv "root/usr/src/linux-source-$version.tar.xz" linux.tar.xz
	rm -r root
}

make_source() {
	local archive

	archive=$(provide "archives/$version" make_archive linux.tar.xz)
	echo "profbuf: unpacking parts of the kernel's source into $target" >&2
	tar -xf "$archive/linux.tar.xz" -I 'xz -T0' --no-same-owner --strip-components=1 \
		--wildcards --no-wildcards-match-slash "${source_parts[@]/#/*/}"
}

print_exports() {
	local folder

	choose_cross_variables
	[ ${#cross[@]} = 0 ] || echo "export ${cross[*]@Q}"
	folder=$("$0" "$name")
	# A kernel that came with its own compiler also needs that compiler's gcov.
	[ ! -d "$folder/bin" ] || echo "export PATH=${folder@Q}/bin:\$PATH PLUGIN_FOR=${folder@Q}/bin/kernel-gcc"
}

choose_kernel "${1-}" ||
	die "'${1-}' names none of Debian's kernels; give a version such as 6.12, or \"default\" or \"newest\""
source_parts=("${@:3}")
case ${2-} in
"") provide "kernels/$name" make_kernel vmlinuz build ;;
source) provide "sources/${version:?is needed, and not a release}" make_source "${source_parts[@]}" ;;
archive) provide "archives/${version:?is needed, and not a release}" make_archive linux.tar.xz ;;
env) print_exports ;;
*) die "usage: ${0##*/} KERNEL [source PATH... | archive | env]" ;;
esac
