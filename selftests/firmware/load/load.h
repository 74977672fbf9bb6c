/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Firmware in which several tasks and interrupts run one instrumented function at once.
 * Semihosting takes its output, so it needs only a timer from the machine.
 */
#ifndef LOAD_H
#define LOAD_H

#include <profbuf/profbuf.h>

/* What one context has done in work(), by its own count. */
struct own {
	uint32_t seed, calls, turns, odd, errors;
};

/* work.c */
void work(volatile struct own *own);

/* The program supplies this. It is the first task. */
void run(void);

/* tasks.c: three more tasks and two interrupts call work() between _start() and _stop(). */
void load_start(void);
void load_wait(void); /* until each has called it again */
void load_stop(void); /* and logs their sums */
void on_interrupt(unsigned int number);
void *next_task(unsigned int core, void *stack);

/* host.c */
extern const struct profbuf_sink log_sink;
void host_start(void); /* sets up the RAM and opens the files */
void host_log(const char *text, uint32_t number);
void host_save_ram(void);
_Noreturn void host_exit(bool good);

/* The board */
extern const unsigned int board_cores;
uintptr_t board_call_host(uintptr_t operation, const void *argument);
void *board_first_frame(void *stack_top, void (*entry)(void));
void board_yield(void);

#endif
