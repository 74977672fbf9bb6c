// SPDX-License-Identifier: GPL-2.0
/*
 * The macros in all the places that they can stand, as C and as C++.
 */
#include <profbuf/scope.h>

int forms(int way);

int forms(int way)
{
	PROFBUF_FUNCTION();
	PROFBUF_SCOPE("one");
	PROFBUF_SCOPE("two");
	static const struct profbuf_callbacks none = { 0, 0 };

	profbuf_scope_callbacks(&none);
	while (way > 9) {
		PROFBUF_SCOPE("inner");

		way /= 3;
	}
	return way;
}
