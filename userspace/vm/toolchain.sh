# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # fetch-stock.sh sets suite, target, triplet and foreign
#
# Gives the headers of a kernel in ./root a compiler and Kbuild programs that run on this host.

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

# bring_toolchain KBUILD_PACKAGE GCC VARIABLES_FILE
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

# add_toolchain KBUILD_PACKAGE VARIABLES_FILE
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
