/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Firmware that runs on every port. Each machine has its start-up code, and a board file
 * with a timer that interrupts each core 1,000 times a second.
 */
#ifndef PORTS_H
#define PORTS_H

#include <profbuf/probe.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* The start-up code calls run() on each core. QEMU has loaded the data and cleared the rest. */
void run(unsigned int core);
void on_tick(uintptr_t pc);

unsigned int cpu_number(void);
void cpu_enable_memory(void);
void cpu_set_interrupts(bool on);
uintptr_t cpu_semihost(uintptr_t operation, uintptr_t argument);

void board_start_second_core(void);
void board_start_ticks(void);
void board_interrupt(void);

/* host.c */
void print(const char *label, uint32_t number);
void finish(void);

/* ../bare/work.c and early.c have counters and -pg. Two say whether their arguments came whole. */
bool integers(int a, int b, int c, int d, int e);
bool reals(float a, double b, float c, double d);
void early(void);

/* timed.c, which has -finstrument-functions. */
void timed_leaf(void);
void timed_wait(const volatile uint32_t *ticks, uint32_t count);

#endif
