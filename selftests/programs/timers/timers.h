/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TIMERS_H
#define TIMERS_H

#include <profbuf/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Only this moves the thread's clock, so every time is exact. */
void spin_ms(unsigned int ms);
void mark(const char *label);

/* Returns 0, or 1 if there is no such work. */
int work(const char *name);

#ifdef __cplusplus
}

/* In C++, all files share one copy of these sites. */
inline void in_both_files()
{
	{
		PROFBUF_SCOPE("first");
	}
	for (int i = 0; i < 10; i++) {
		PROFBUF_SCOPE("second");
	}
}

void other_file();
#endif

#endif
