// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The sink for a stimulus port of the ITM, whose packets leave by the SWO pin. Each packet carries
 * one byte, because some readers take no more from it.
 */
#include <profbuf/probe.h>

#include "profbuf_port.h"

#define PORTS 32

#define STIMULUS ((volatile uint32_t *)0xe0000000)
#define ENABLED_PORTS (*(volatile uint32_t *)0xe0000e00)
#define CONTROL (*(volatile uint32_t *)0xe0000e80)

/* Tens of milliseconds on the fastest core, which is enough for a packet at 9,600 baud. */
#define MAX_POLLS (1UL << 20)

/* Thumb-1 cores have no ITM, and may fault on its registers. */
static bool is_on(uintptr_t port)
{
	return __ARM_ARCH_ISA_THUMB > 1 && port < PORTS && PROFBUF_DEMCR & PROFBUF_TRACE_ON &&
	       CONTROL & 1 && ENABLED_PORTS >> port & 1;
}

/* All ports share one queue, which drops a byte if an interrupt has just taken the room. */
static bool try_put(uintptr_t port, uint8_t byte)
{
	uintptr_t before = profbuf_port_mask();
	bool room = STIMULUS[port] & 1;

	if (room)
		*(volatile uint8_t *)&STIMULUS[port] = byte;
	profbuf_port_unmask(before);
	return room;
}

static long write_itm(void *context, const void *data, size_t size)
{
	uintptr_t port = (uintptr_t)context;
	const uint8_t *bytes = data;
	uint32_t polls = 0;

	for (size_t sent = 0; sent < size;) {
		if (!is_on(port) || ++polls > MAX_POLLS)
			return PROFBUF_ERR_SINK;
		if (try_put(port, bytes[sent])) {
			sent++;
			polls = 0;
		}
	}
	return (long)size;
}

struct profbuf_sink profbuf_itm_sink(unsigned int port)
{
	return (struct profbuf_sink){ write_itm, (void *)(uintptr_t)port, PROFBUF_TEXT };
}
