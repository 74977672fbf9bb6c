#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Firmware of 1,000 source files, of which file N runs N times. Its capture shares
# the UART with a task that never stops logging.

# shellcheck source=selftests/firmware/lib.sh
. "$(dirname "$0")/../firmware/lib.sh"

files=1000

generate() {
	for n in $(seq $files); do
		echo "void f$n(void) {} /* part $n */" >"f$n.c"
	done
	cat >many.c <<-END
		#include <profbuf/profbuf.h>
		#include "os/os.h"

		$(seq -f 'void f%g(void);' $files)
		static void (*const parts[])(void) = { $(seq -f 'f%g,' $files) };
		static const struct profbuf_uart uart = { board_put, os_console_acquire, os_console_release };
		static uint64_t arcs[PROFBUF_TABLE_WORDS(2048)];

		void on_tick(void) {}
		void on_sensor(void) {}

		static void chatter(void)
		{
			for (uint32_t line = 1;; line++) {
				os_log("chatter", line);
				for (volatile int i = 0; i < 5000; i++)
					;
			}
		}

		static void work(void)
		{
			struct profbuf_sink sink = profbuf_uart_sink(&uart, PROFBUF_TEXT);

			for (int part = 0; part < $files; part++)
				for (int call = 0; call <= part; call++)
					parts[part]();
			profbuf_dump(&sink, 0);
			while (!os_console_acquire())
				;
			board_halt();
		}

		int main(void)
		{
			profbuf_init("many", 1);
			profbuf_calls_start(arcs, sizeof(arcs));
			os_spawn(chatter);
			os_spawn(work);
			board_start();
		}
	END
}

test_a_thousand_files_share_the_uart() {
	generate
	run_sample mps2 -j"$(nproc)" VPATH="$PWD" SOURCES="$(echo ./*.c)" PROFBUF_EXCLUDE='os/* many.c'
	profbuf extract --strict --elf firmware.elf -o out log

	find out -name '*.gcda' -exec "${cross}gcov" -t {} + |
		awk '/\/\* part/ { print $(NF - 1), $1 + 0 }' | sort -n >counters
	seq $files | awk '{ print $1, $1 }' | tee expected | diff - counters
	"${cross}gprof" -b -p out/{symbols.elf,gmon.out} |
		awk '$NF ~ /^f[0-9]+$/ { print substr($NF, 2), $4 }' | sort -n | diff expected -

	logged chatter >lines
	seq "$(wc -l <lines)" | diff - lines
	expect_between "the log lines within the capture" \
		"$(awk '/^@pb/ { within = seen; begun = 1 } begun && /^chatter/ { seen++ } END { print within }' log)" \
		100 1000000
}

run_tests "$@"
