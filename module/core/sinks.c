// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The sinks that firmware gets ready-made: a UART, and memory.
 */
#include <profbuf/profbuf.h>

static long write_uart(const struct profbuf_uart *uart, const uint8_t *bytes, size_t size,
		       bool whole)
{
	size_t sent = 0;

	if (uart->acquire && !uart->acquire())
		return 0;
	while (sent < size) {
		if (uart->put(bytes[sent]))
			sent++;
		else if (!whole || !sent)
			break;
	}
	if (uart->release)
		uart->release();
	return (long)sent;
}

static long write_uart_bytes(void *uart, const void *data, size_t size)
{
	return write_uart(uart, data, size, false);
}

static long write_uart_line(void *uart, const void *data, size_t size)
{
	return write_uart(uart, data, size, true);
}

struct profbuf_sink profbuf_uart_sink(const struct profbuf_uart *uart, enum profbuf_form form)
{
	return (struct profbuf_sink){ form == PROFBUF_TEXT ? write_uart_line : write_uart_bytes,
				      (void *)uart, form };
}

static long write_memory(void *context, const void *data, size_t size)
{
	struct profbuf_memory *memory = context;
	const uint8_t *bytes = data;

	if (size > memory->size - memory->used)
		return PROFBUF_ERR_SINK;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)memory->data)[memory->used++] = bytes[i];
	return (long)size;
}

struct profbuf_sink profbuf_memory_sink(struct profbuf_memory *memory, enum profbuf_form form)
{
	return (struct profbuf_sink){ write_memory, memory, form };
}
