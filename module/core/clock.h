/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef PROFBUF_CLOCK_H
#define PROFBUF_CLOCK_H

#include <profbuf/profbuf.h>

/* Returns false if the clock's rate is not known. */
bool profbuf_clock_start(struct profbuf_clock *clock);

uint64_t profbuf_clock_read(struct profbuf_clock *clock);

#endif
