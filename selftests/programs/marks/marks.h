/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MARKS_H
#define MARKS_H

/* The timers' clock, which only work() moves. */
extern unsigned long ticks;

void work(unsigned int size);

#endif
