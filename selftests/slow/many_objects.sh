#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A module of 1,200 source files, of which file N runs N times.

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

files=1200

generate() {
	for n in $(seq $files); do
		printf 'void f%d(void);\nvoid f%d(void) {} /* mark: part */\n' "$n" "$n" >"f$n.c"
	done
	{
		echo '#include <linux/module.h>'
		seq -f 'void f%g(void);' $files
		echo 'static void (*const parts[])(void) = {'
		seq -f 'f%g,' $files
		cat <<-'END'
			};
			static int __init many_init(void)
			{
				unsigned int part, call;

				for (part = 0; part < ARRAY_SIZE(parts); part++)
					for (call = 0; call <= part; call++)
						parts[part]();
				return 0;
			}
			module_init(many_init);
			MODULE_DESCRIPTION("Many objects");
			MODULE_LICENSE("GPL");
		END
	} >main.c
	{
		echo 'obj-m := many.o'
		echo 'many-y := main.o'
		seq -f 'many-y += f%g.o' $files
	} >Kbuild
}

in_guest() {
	keep many
}

setup() {
	generate
	MAKEFLAGS='' profbuf build --coverage -- make -s -j"$(nproc)" -C "$KDIR" M="$PWD" modules
	boot --module many.ko
}

test_each_file_has_its_own_count() {
	extract many
	expect_equal "the number of .gcda files" "$(find out -name 'f*.gcda' | wc -l)" $files
	for n in $(seq $files); do
		expect_hits part "$n" "f$n"
	done
}

run_tests "$@"
