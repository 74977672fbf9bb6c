// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The sinks that write to Zephyr's console. They do not use printk(), because logging may take
 * over its output, and drops messages when its buffer is full.
 */
#include "glue.h"

#if defined(SHELL_SHARES_CONSOLE) && defined(CONFIG_SHELL_BACKEND_SERIAL_API_INTERRUPT_DRIVEN)
#include <zephyr/shell/shell_uart.h>

/* Enough for a kilobyte at 115200 baud. The limit is for a port that nobody reads. */
#define DRAIN_US (100 * USEC_PER_MSEC)

/* The shell's interrupt handler goes on sending what it has queued while the scheduler is locked. */
static void drain_shell(void)
{
	struct shell_uart_int_driven *uart = shell_backend_uart_get_ptr()->iface->ctx;

	WAIT_FOR(!atomic_get(&uart->tx_busy), DRAIN_US, k_busy_wait(10));
}
#else
static void drain_shell(void)
{
}
#endif

static long write_polled(void *context, const void *line, size_t size)
{
	k_str_out((char *)line, size);
	return size;
}

static long write_whole(void *context, const void *line, size_t size)
{
	if (IS_ENABLED(CONFIG_PROFBUF_LOCK_CONSOLE))
		k_sched_lock();
	drain_shell();
	write_polled(context, line, size);
	if (IS_ENABLED(CONFIG_PROFBUF_LOCK_CONSOLE))
		k_sched_unlock();
	return size;
}

const struct profbuf_sink profbuf_zephyr_console = { write_whole, NULL, PROFBUF_TEXT };
const struct profbuf_sink profbuf_zephyr_polled_console = { write_polled, NULL, PROFBUF_TEXT };
