// SPDX-License-Identifier: GPL-2.0
/* So that the sites in the header get other numbers than they do in throw.cc. */
static_assert(__COUNTER__ == 0, "");

#include "timers.h"

void other_file()
{
	in_both_files();
}
