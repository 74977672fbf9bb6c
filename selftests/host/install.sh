#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make install" below a DESTDIR with a blank in it, and what needs no guest of the result.

# shellcheck source=selftests/ktap.sh
source "$(dirname "$0")/../ktap.sh"

make_in_checkout() {
	make -s -C "$root" O="$build" PREFIX=/opt/pb "$@"
}

setup() {
	umask 077
	make_in_checkout install DESTDIR="$PWD/a root"
	cp -a "a root/opt/pb" moved
}

commands() {
	profbuf --help | awk '/^  [a-z]/ { print $1 }'
}

test_uninstall_leaves_no_file() {
	cp -a "$shared/a root" .
	make_in_checkout uninstall DESTDIR="$PWD/a root"
	expect_equal "what is left" "$(find "a root" ! -type d)" ""
}

test_a_changed_header_is_seen_through_any_path() {
	local object=userspace/lib/base/alloc.o

	ln -s . alias
	make -s -C "$root" O="$PWD/out" "$PWD/out/$object"
	make -C "$root" O="$PWD/alias/out" -n -W userspace/lib/base/base.h "$PWD/alias/out/$object" >plan
	expect_match plan 'alloc\.c'
}

test_the_product_needs_nothing_of_the_tests() {
	cp -R "$root"/{Makefile,Kbuild,Documentation,debian,include,module,userspace} .
	make -n MAKE=: deps deb demo-firmware plugin >plan
	expect_match plan 'install-deps\.sh deb'
	expect_equal "what names the tests' files" \
		"$(grep -rI 'selftests/' Makefile Kbuild Documentation/samples debian module userspace)" \
		'Makefile:-include selftests/build.mk selftests/lint.mk'
}

test_a_warning_stops_no_build_of_a_users() {
	local sample=$root/Documentation/samples/firmware

	env -u WERROR make -n -C "$sample" O="$PWD" PROFBUF_TIMING=y PROFBUF_PGO_GENERATE=y >plan
	expect_match plan ' -Wall '
	expect_no_match plan -Werror
	expect_no_match "$root/userspace/gcc-plugin/find.sh" -Werror
	expect_no_match "$root/module" '^[^#]*-Werror' -r --include='*.mk' --include=CMakeLists.txt
}

test_gdb_loads_its_command() {
	gdb-multiarch -nx -batch -x "$shared/moved/share/profbuf/profbuf-gdb.py" -ex 'help profbuf-dump' >help
	expect_match help 'Usage: profbuf-dump FILE'
}

test_it_has_the_zephyr_module() {
	diff -r "$root/module/firmware/zephyr" "$shared/moved/share/profbuf/module/firmware/zephyr"
	cmp "$root/include/profbuf/zephyr.h" "$shared/moved/share/profbuf/include/profbuf/zephyr.h"
}

test_everybody_can_read_it() {
	expect_equal "private files" "$(find "$shared/moved" ! -perm -o=r)" ""
}

test_tool_finds_its_files_after_a_move() {
	local flags

	flags=$("$shared/moved/bin/profbuf" build --coverage --per-cpu --print-flags)
	eval "$flags"
	expect_equal "the fragment" "$MAKEFILES" "$shared/moved/share/profbuf/module/kbuild/profbuf.mk"
	test -f "$("$shared/moved/share/profbuf/userspace/gcc-plugin/find.sh" "" gcc)"
}

test_headers_compile_alone() {
	for header in linux/profbuf linux/profbuf_netlink profbuf/{profbuf,scope,hosted,format,protocol}; do
		echo "#include <$header.h>" | gcc -I"$shared/moved/include" -Wall -Werror -fsyntax-only -x c -
	done
}

test_headers_compile_together() {
	(cd "$shared/moved/include" && find . -name '*.h' -printf '#include <%P>\n') | sort >all.c
	expect_match all.c protocol.h
	# Warnings in a folder that -I names are not hidden, as those in a system's are.
	gcc -I"$shared/moved/include" -Wall -Werror -fsyntax-only all.c
	tac all.c | gcc -I"$shared/moved/include" -Wall -Werror -fsyntax-only -x c -
}

test_cmake_and_pkg_config_find_the_library() {
	echo '#include <profbuf/profbuf.h>' >main.c
	cat >CMakeLists.txt <<-'EOF'
		cmake_minimum_required(VERSION 3.18)
		project(app C)
		find_package(profbuf REQUIRED)
		add_library(app OBJECT main.c)
		profbuf_instrument(app COVERAGE)
	EOF
	cmake -B out -DCMAKE_PREFIX_PATH="$shared/moved" .
	make -C out main.c.o
	test -f out/CMakeFiles/app.dir/main.c.gcno

	export PKG_CONFIG_PATH=$shared/moved/share/pkgconfig
	cmp "$(pkg-config --variable=firmware_mk profbuf)" "$root/module/firmware/profbuf.mk"
	cmp "$(pkg-config --variable=kbuild_mk profbuf)" "$root/module/kbuild/profbuf.mk"
	gcc "$(pkg-config --cflags profbuf | xargs)" -fsyntax-only main.c
}

test_manual_pages_have_every_command_and_option() {
	local man=$shared/moved/share/man

	MANWIDTH=200 man --warnings -l "$man/man1/profbuf.1" >overview 2>warnings
	for command in $(commands); do
		expect_match overview "profbuf-$command\(1\)"
		groff -man -ww -Tascii -P-cbou -rLL=999n "$man/man1/profbuf-$command.1" >page 2>>warnings
		for option in $(profbuf help "$command" | try_grep -o -- '--[a-z][a-z-]*' | sort -u); do
			expect_match page "$option"
		done
	done
	MANWIDTH=200 man --warnings -l "$man/man4/profbuf.4" >page 2>>warnings
	grep -roh '^module_param([a-z_]*' "$root/module/linux" | cut -d '(' -f 2 | while read -r name; do
		expect_match page "^ *$name \("
	done
	expect_equal "groff's warnings" "$(cat warnings)" ""
}

test_dkms_takes_linux_5_10_and_later() {
	local regex

	regex=$(sed -n "s/^BUILD_EXCLUSIVE_KERNEL='\(.*\)'$/\1/p" "$root/debian/profbuf-dkms.dkms")
	printf '%s\n' 4.19.0-27 5.1.0 5.4.0-42 5.9.16 5.10.0-32 5.14.0-503.el9 6.0.0 6.12.9+deb13 7.3+deb14 10.0 >all
	expect_equal "the kernels" "$(grep -E "$regex" all | xargs)" \
		"5.10.0-32 5.14.0-503.el9 6.0.0 6.12.9+deb13 7.3+deb14 10.0"
}

# bash_offers WORD...: for the last of them
bash_offers() {
	COMP_WORDS=(profbuf "$@") COMP_CWORD=$#
	_profbuf profbuf "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

test_bash_completes() {
	# shellcheck source=userspace/install/completion.bash
	source "$shared/moved/share/bash-completion/completions/profbuf"
	expect_equal commands "$(bash_offers ex)" "export extract"
	expect_equal options "$(bash_offers build --pgo)" "--pgo-generate --pgo-use"
	expect_equal formats "$(bash_offers export --format c)" callgrind
}

test_zsh_completes() {
	local terminal=(tmux -S "$PWD/socket")

	"${terminal[@]}" new -d "FPATH='$shared/moved/share/zsh/site-functions':\$(zsh -fc 'echo \$FPATH') zsh -f"
	# shellcheck disable=SC2064 # the array is local
	trap "${terminal[*]@Q} kill-server" EXIT
	"${terminal[@]}" send-keys 'autoload compinit; compinit -uD' Enter $'profbuf extr\t--spl\t'
	for _ in $(seq 300); do
		"${terminal[@]}" capture-pane -p >screen
		! grep -q 'profbuf extract --split' screen || break
		sleep 0.1
	done
	expect_match screen 'profbuf extract --split'
}

run_tests "$@"
