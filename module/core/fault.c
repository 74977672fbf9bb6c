// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Dumps from a fault handler. The code that faulted may hold the lock of a UART, and will never
 * release it, so this goes round the lock.
 */
#include "export.h"

/* A fault handler may have little stack left, so the copies are static. */
static PROFBUF_OUT_OF_LINE const struct profbuf_sink *without_lock(const struct profbuf_sink *sink)
{
	static struct profbuf_sink unlocked;
	static struct profbuf_uart uart;

	unlocked = profbuf_uart_sink(&uart, sink->form);
	if (sink->write != unlocked.write)
		return sink;
	uart.put = ((const struct profbuf_uart *)sink->context)->put;
	return &unlocked;
}

int profbuf_dump_in_fault(const struct profbuf_sink *sink)
{
	return profbuf_export_in_fault(without_lock(sink));
}
