// SPDX-License-Identifier: GPL-2.0
#include "timers.h"

extern "C" {

__attribute__((noinline)) void thrower(bool really)
{
	PROFBUF_SCOPE("thrown out of");

	spin_ms(1);
	if (really)
		throw 1;
}

__attribute__((noinline)) void between()
{
	thrower(true);
}

__attribute__((noinline)) void catcher()
{
	for (int i = 0; i < 100; i++) {
		try {
			between();
		} catch (int) {
			spin_ms(2);
		}
	}
	thrower(false);
}
}

int work(const char *)
{
	catcher();
	in_both_files();
	other_file();
	return 0;
}
