// SPDX-License-Identifier: GPL-2.0
/*
 * One function with no branch. So the object's first counter, its first value
 * site and its scope each count the calls, and a test needs no .gcno to see it.
 */
#ifdef PROFBUF_SCOPES
#include <profbuf/scope.h>
#else
#define PROFBUF_FUNCTION()
#endif

#include "counted.h"

unsigned long pbstress_counted(unsigned long divisor)
{
	PROFBUF_FUNCTION();

	return 1000 / divisor;
}
