# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2154 # the script that sources this sets "root" and "shared"
#
# Builds the programs whose sources the page and "profbuf annotate" show.

# build_runtime: all of the program but its work, in the working folder
build_runtime() {
	gcc -c -I"$root"/{include,module/core,module/ports/hosted} \
		"$root"/module/{core,ports/hosted}/*.c "$root/selftests/programs/listing/main.c"
}

# link_program ARGUMENT...: ./program, from those sources and flags
link_program() {
	"${gcc:-gcc}" -g -c "$@"
	gcc -pthread -no-pie -Wl,--build-id -o program ./*.o "$shared"/*.o
}

# link_covered ARGUMENT...: the same with the plugin's coverage
link_covered() {
	local plugin

	plugin=$("$root/userspace/gcc-plugin/find.sh" "" "${gcc:-gcc}")
	link_program -ftest-coverage -fprofile-abs-path -fprofile-info-section=profbuf_objects \
		-fplugin="$plugin" -fplugin-arg-profbuf-count=atomic "$@"
}

# copy_work: as src/work.c
copy_work() {
	mkdir -p src
	cp "$root/selftests/programs/listing/work.c" src
}

# in_browser ARGUMENT...: runs the Python on standard input, with "page" from selftests/browser.py
in_browser() {
	{
		printf 'import sys\nfrom browser import browser, expect\nwith browser() as page:\n'
		sed 's/^/ /'
	} >steps.py
	PYTHONPATH=$root/selftests python3 -B steps.py "$@"
}
