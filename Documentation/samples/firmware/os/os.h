/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Just enough of an RTOS for the sample: tasks that take turns at each tick, a
 * second interrupt, and a console.
 */
#ifndef OS_H
#define OS_H

#include <stdbool.h>
#include <stdint.h>

#define OS_TICK_HZ 1000

/* A task is named after its function. */
#define os_spawn(task) os_spawn_named(#task, task)
void os_spawn_named(const char *name, void (*task)(void));

/* The ticks since the first task began. */
uint64_t os_ticks(void);

/* Tasks that have not returned, the caller included. */
unsigned int os_tasks_left(void);

/* A handle of the running task, or 0 before the first. */
uintptr_t os_current_task(void);

/* Prints "@text @number" as one line. */
void os_log(const char *text, uint32_t number);

/* While one task has the console, no other can print. */
bool os_console_acquire(void);
void os_console_release(void);

/* What the application supplies. Where interrupts nest, on_sensor() preempts on_tick(). */
int main(void);
void on_tick(void);
void on_sensor(void);

/* What a board supplies. */
bool board_put(uint8_t byte);
void *board_first_frame(void *stack_top, void (*entry)(void));
_Noreturn void board_start(void); /* the tasks and the interrupts */
void board_stop_interrupts(void);
_Noreturn void board_halt(void);

/* What a board calls: at reset, and to exchange one task's stack pointer for the next's. */
_Noreturn void os_reset(void);
void *os_switch(void *stack);

#endif
