/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SECONDS_H
#define PROFBUF_SECONDS_H

#include <time.h>

/* This machine's clock, which never steps. */
static inline double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
