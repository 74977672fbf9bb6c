// SPDX-License-Identifier: GPL-2.0
#include "pbtime.h"

static noinline int leave_by(int way)
{
	PROFBUF_FUNCTION();

	if (way == 0)
		return 0;
	{
		PROFBUF_SCOPE("block");

		if (way == 1)
			return 1;
		if (way == 2)
			goto out;
	}
	way++;
out:
	return way;
}

void pbtime_scopes(void)
{
	for (int way = 0; way < 4; way++)
		leave_by(way);
	in_both_files();
}
