#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A bootloader and its application in one log, at the same addresses, each with its own --elf.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"

# firmware NAME CALLS IMAGE ID: leaves NAME.elf and NAME.log. NAME_main() calls NAME_step() so often.
firmware() {
	printf '%s\n' 'volatile int sink;' "__attribute__((noipa)) void $1_step(void) { sink++; }" \
		"void $1_main(void) { for (int i = 0; i < $2; i++) $1_step(); }" >"$1.c"
	cat >main.c <<-EOF
		#include <profbuf/profbuf.h>
		#include "board.h"
		static uint64_t arcs[PROFBUF_TABLE_WORDS(16)];
		static const struct profbuf_uart uart = { board_put };
		void $1_main(void);
		int main(void)
		{
			struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

			profbuf_init("$3", $4);
			profbuf_calls_start(arcs, sizeof(arcs));
			$1_main();
			return profbuf_dump(&sink, 0);
		}
	EOF
	rm -f main.o firmware.elf
	sed "s/hexsum/$1/" "$root/Documentation/samples/bare-metal/Makefile" | make -s -f - firmware.elf
	mv firmware.elf "$1.elf"
	timeout 120 qemu-system-arm -M mps2-an385 -accel tcg -icount shift=5 -nodefaults -display none \
		-no-reboot -serial "file:$1.log" -kernel "$1.elf" 2>qemu.log
}

setup() {
	cp "$root"/Documentation/samples/bare-metal/board.* .
	ln -s "$root" profbuf
	firmware boot 3 boot 7
	firmware app 5 app 7
	firmware twin 9 app 8
}

# steps OPTION...: the calls of each step function
steps() {
	profbuf report --strict --json "$@" |
		jq -r '[.functions[] | select(.name | endswith("_step")) | "\(.name)=\(.calls)"] | sort | join(" ")'
}

test_each_image_gets_its_own_file() {
	local both=(--elf "$shared/boot.elf" --elf "$shared/app.elf")

	cat "$shared"/{boot,app}.log >log
	expect_equal calls "$(steps "${both[@]}" log)" "app_step=5 boot_step=3"
	expect_equal "calls with a file given twice" "$(steps "${both[@]}" "${both[@]}" log)" \
		"app_step=5 boot_step=3"

	profbuf extract --strict "${both[@]}" -o out log
	expect_equal "gprof's calls" "$(calls boot_main boot_step) $(calls app_main app_step)" "3 5"
	expect_equal "gcov's counts" "$(hits boot 'sink++') $(hits app 'sink++')" "3 5"
	profbuf check "${both[@]}" log
	profbuf export --strict --format json "${both[@]}" log >result
	expect_equal sources "$(jq -r '.functions[] | select(.name | endswith("_step")) | .source[0].file' result |
		sed 's|.*/||' | sort | xargs)" "app.c boot.c"
	profbuf inspect --json "${both[@]}" log >result
	jq -e '[.elf_files[].build_id] - [.images[].build_id] == [] and (.elf_files | length) == 2 and
		.elf == .elf_files[0]' result
}

test_images_of_one_name() {
	local both=(--elf "$shared/app.elf" --elf "$shared/twin.elf")

	expect_equal calls "$(steps "${both[@]}" "$shared"/{app,twin}.log)" "app_step=5 twin_step=9"
	profbuf report "${both[@]}" --json --diff "$shared"/{app,twin}.log >result
	jq -e '[.functions[] | select(.name | endswith("_step")) | .before.calls, .after.calls] == [5, 0, 0, 9]' result
}

test_file_that_matches_nothing() {
	expect_exit 1 profbuf extract --elf "$shared/boot.elf" --elf "$shared/twin.elf" -o out \
		"$shared"/{boot,app}.log
	expect_match stderr 'twin.elf is from another build \(id [0-9a-f]+, capture has [0-9a-f]+ for app\)'
	expect_no_match stderr 'boot'
	[ ! -e out ] || fail "something was written"
	expect_exit 1 profbuf report --elf "$shared/boot.elf" --elf "$shared/app.elf" "$shared/boot.log"
	expect_match stderr 'holds no firmware that .*app.elf could be'
}

run_tests "$@"
