// SPDX-License-Identifier: GPL-2.0
#include <profbuf/scope.h>

#include "steps.h"

int walk(int steps)
{
	PROFBUF_SCOPE("walking");
	int position = 0;

	while (steps--)
		position = stride(position);
	return position;
}
