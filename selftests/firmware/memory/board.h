/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Firmware for the tests of what profbuf keeps in memory. It can reset itself, and count its boots.
 */
#ifndef BOARD_H
#define BOARD_H

#include <profbuf/profbuf.h>

extern const struct profbuf_sink console;

_Noreturn void reboot(void);
_Noreturn void power_off(bool good);

/* The program supplies these. The first boot is number 0. */
void run(unsigned int boot);
void on_fault(void);

/* parts.c, which is the instrumented file. */
void first(void);
void repeat(unsigned int times);
void last(void);

#endif
