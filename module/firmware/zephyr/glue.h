/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the files of the Zephyr module share.
 */
#ifndef PROFBUF_ZEPHYR_GLUE_H
#define PROFBUF_ZEPHYR_GLUE_H

#include <profbuf/zephyr.h>
#include <zephyr/kernel.h>

/*
 * Zephyr's own hooks have room for one user, which may be the application. So CMakeLists.txt has
 * the linker send the calls of a function to __wrap_NAME(), which goes on to __real_NAME().
 * Declaring both with the function's own type makes the build fail if Zephyr changes it.
 */
#define DECLARE_WRAPPER(name) __typeof__(name) __wrap_##name, __real_##name

/* Defines a table whose number of slots is the value of a Kconfig option. */
#define DEFINE_TABLE(name, slots)                                               \
	BUILD_ASSERT(IS_POWER_OF_TWO(slots), #slots " must be a power of two"); \
	static uint64_t name[PROFBUF_TABLE_WORDS(slots)]

#if defined(CONFIG_SHELL_BACKEND_SERIAL) && defined(CONFIG_UART_CONSOLE)
#if DT_SAME_NODE(DT_CHOSEN(zephyr_shell_uart), DT_CHOSEN(zephyr_console))
#define SHELL_SHARES_CONSOLE
#endif
#endif

/* console.c. The polled sink takes no turns with other output, and so works in any context. */
extern const struct profbuf_sink profbuf_zephyr_console, profbuf_zephyr_polled_console;

/* recording.c. Exporting makes a mark, or a dump if @label is NULL. */
int profbuf_zephyr_export(const struct profbuf_sink *sink, const char *label);

/* The thread that is exporting, or NULL. */
extern const struct k_thread *profbuf_zephyr_exporter;

/* Works in any context. It takes over an export in progress, whose thread must never run again. */
void profbuf_zephyr_dump_in_fault(void);

/* quiescent.c. If it returns true, interrupts are locked with @key, and all other threads wait. */
bool profbuf_zephyr_quiesce(unsigned int *key);

/* threads.c: tells profbuf which thread runs, and under what name. */
void profbuf_zephyr_note_thread(void);

/* clock.c. It is ready for a SYS_INIT() of the level POST_KERNEL and the priority 1. */
extern struct profbuf_clock profbuf_zephyr_clock;

#endif
