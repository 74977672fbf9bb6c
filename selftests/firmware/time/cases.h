/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In place of the sample's application: cases that move the clock themselves, so that every figure
 * is known. Only tree.c is timed.
 */
#ifndef CASES_H
#define CASES_H

#include <profbuf/profbuf.h>

#include "os/os.h"

/* In microseconds. */
extern uint64_t now;
extern struct profbuf_clock clock;

void mark(const char *label);

/* tree.c */
void start_tree(unsigned int nodes);
void run_start_up(void);
void run_tasks(void);

/* samples.c */
void wrong_rate(void);
void rate_too_low(void);
void pauses(void);
void naps(void);
void coarse_clock(void);
void stopped_clock(void);
void no_clock(void);
void exact_samples(void);
void crowded_samples(void);
void scattered_samples(void);

#endif
