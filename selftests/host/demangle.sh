#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# C++ names in every output and option, and symbols that are made to hurt a demangler.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/programs/export/lib.sh
. "$root/selftests/programs/export/lib.sh"

setup() {
	cp "$root/selftests/programs/overloads.cc" .
	cat >main.c <<-'EOF'
		#include <profbuf/profbuf.h>
		static uint64_t arcs[PROFBUF_TABLE_WORDS(64)];
		void work(void);
		int main(void) { profbuf_calls_start(arcs, sizeof(arcs)); work(); }
	EOF
	gcc -c -I"$root"/{include,module/core,module/ports/hosted} main.c \
		"$root"/module/{core,ports/hosted}/*.c "$root/selftests/programs/dump_at_exit.c"
	g++ -g -c -fno-pie -finstrument-functions -ftest-coverage -fprofile-abs-path \
		-fprofile-info-section=profbuf_objects \
		-fplugin="$("$root/userspace/gcc-plugin/find.sh" "" gcc)" \
		-fplugin-arg-profbuf-count=atomic overloads.cc
	g++ -no-pie -Wl,--build-id -o program ./*.o
	./program >capture
}

# run COMMAND OPTION...
run() {
	profbuf "$@" --elf "$shared/program" "$shared/capture"
}

test_reports() {
	run report --all >text
	run report --all --html >page.html
	expect_match text ' ring::push\(char\*\)$'
	expect_match text ' ring::push\(char\*\*\)$'
	expect_match text ' ring::push\(double\) '
	expect_match text ' void ring::pop<int>\(int\)$'
	expect_match text ' queue::~queue\(\) \[deleting\]$'
	expect_no_match text '_Z'
	expect_match page.html '<code>void ring::pop&[^;]+;int&[^;]+;\(int\)</code>'
	expect_match page.html '<text[^>]*>ring::push\(char\*\*\)</text>'
	expect_no_match page.html '_ZN[0-9]'

	run report --json >report.json
	jq -e '.demangled as $names | [.functions[] | select(.name | test("push")) | $names[.name], .calls] ==
		["ring::push(char**)", 3, "ring::push(char*)", 2]' report.json
	jq -e '.demangled[.coverage.images[0].files[0].missed.functions[0]] == "ring::push(double)"' report.json
}

test_exports() {
	local expected=$'2 ring::push(char*)\n3 ring::push(char**)'

	export_all --elf "$shared/program" "$shared/capture"
	expect_equal "pprof's calls" "$(pprof_flat calls | grep push)" "$expected"
	expect_equal "Callgrind's calls" "$(callgrind_flat Calls | grep push)" "$expected"
	pprof -raw >raw
	expect_match raw 'ring::push\(char\*\) .*\(_ZN4ring4pushEPc\)'
	run export --format cobertura >coverage.xml
	expect_match coverage.xml '<method name="ring::push\(double\)"'

	# These tools demangle for themselves.
	run export --format lcov >coverage.info
	expect_match coverage.info '^FNDA:2,_ZN4ring4pushEPc$'
	run extract -o out
	nm out/symbols.elf >symbols
	expect_match symbols ' _ZN4ring4pushEPc$'
}

# annotated NAME: the functions that it lists, each known by the number that it stores
annotated() {
	run annotate "$1" | grep -oP 'sink = \K\d' | xargs
}

test_options_take_either_form() {
	expect_equal "a symbol's" "$(annotated _ZN4ring4pushEPc)" 1
	expect_equal "a full name's" "$(annotated 'ring::push(char*)')" 1
	expect_equal "a full name's in an image" "$(annotated 'ring::push(char**)@program')" 2
	expect_equal "a bare name's" "$(annotated ring::push)" "1 2 3"
	expect_equal "a glob's" "$(annotated '*::pop<*')" 4
	run report --function 'ring::push(char*)' >text
	expect_match text ' ring::push\(char\*\)$'
	expect_no_match text 'push\(char\*\*\)'
	expect_exit 1 run report --function 'ring::push(int)'
}

# report_renamed OLD=NEW...: leaves ./text
report_renamed() {
	objcopy "${@/#/--redefine-sym=}" "$shared/program" program
	(ulimit -t 20 && profbuf report --all --elf program "$shared/capture" >text)
}

test_symbols_that_demangle_alike() {
	report_renamed _ZN4ring4pushEPc=_Z4samev _ZN4ring4pushEPPc=_ZL4samev
	expect_equal "distinct names" "$(grep -oE 'same\(\)[^ ]*' text | sort -u | wc -l)" 2
}

test_abi_tag_need_not_be_typed() {
	report_renamed _ZN4ring4pushEPc=_Z4nameB5cxx11v
	profbuf report --function name --elf program "$shared/capture" >text
	expect_match text ' name\[abi:cxx11\]\(\)$'
}

# Each type is a function that takes two of the type before, so the last holds 2^36 of the first.
test_hostile_symbols() {
	local digit type=FvPiS_E

	for digit in {0..9} {A..Y}; do
		type="Fv${type}S${digit}_E"
	done
	report_renamed "_ZN4ring4pushEPc=_Z1f$type" \
		"_ZN4ring4pushEPPc=_Z1f$(printf 'P%.0s' {1..4000})i"
	expect_match text ' _Z1fFv'
	expect_match text ' _Z1fPPP'
	expect_match text ' void ring::pop<int>\(int\)$'

	# The search for a parameter pack prints nothing.
	report_renamed "_ZN4ring4pushEPc=_Z1fDp$type"
	expect_match text ' _Z1fDpFv'
}

run_tests "$@"
