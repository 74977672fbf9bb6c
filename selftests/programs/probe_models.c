// SPDX-License-Identifier: GPL-2.0
/*
 * Runs two sinks in a process, against models of what QEMU lacks: an ITM, and a library with the
 * interface of Segger's RTT.
 */
#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#include <profbuf/probe.h>

#define PORT 5
#define ROOM 0x80000001

static char received[64];
static unsigned int looks, room_every = 1;
static uint32_t *const itm = (uint32_t *)0xe0000000;

/* What itm.c takes from its port. The model acts whenever the sink masks and unmasks. */
#define PROFBUF_PORT_H
#define __ARM_ARCH_ISA_THUMB 2
#define PROFBUF_DEMCR itm[0xedfc / 4]
#define PROFBUF_TRACE_ON (1 << 24)

static uintptr_t profbuf_port_mask(void)
{
	itm[PORT] = room_every && ++looks % room_every == 0 ? ROOM : 0;
	return itm[PORT];
}

static void profbuf_port_unmask(uintptr_t before)
{
	if (itm[PORT] != before && before == ROOM)
		received[strlen(received)] = (char)itm[PORT];
}

#include "../../module/ports/cortex-m/itm.c" /* NOLINT(bugprone-suspicious-include) */

static long send(struct profbuf_sink sink, const char *text)
{
	memset(received, 0, sizeof(received));
	return sink.write(sink.context, text, strlen(text));
}

static void check_itm(void)
{
	struct profbuf_sink sink = profbuf_itm_sink(PORT);
	uint32_t *switches[] = { &PROFBUF_DEMCR, &itm[0xe80 / 4], &itm[0xe00 / 4] };

	assert(mmap(itm, 0x10000, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == itm);
	*switches[0] = PROFBUF_TRACE_ON;
	*switches[1] = 1;
	*switches[2] = 1 << PORT;
	room_every = 1000;
	assert(send(sink, "a slow pin\n") == 11 && !strcmp(received, "a slow pin\n"));
	assert(send(profbuf_itm_sink(32 + PORT), "no port") == PROFBUF_ERR_SINK);
	for (int i = 0; i < 3; i++) {
		*switches[i] = ~*switches[i];
		assert(send(sink, "off") == PROFBUF_ERR_SINK && !*received);
		*switches[i] = ~*switches[i];
	}
	room_every = 0;
	assert(send(sink, "a stopped queue") == PROFBUF_ERR_SINK);
}

/* The library's block, of which profbuf must touch nothing, and its one free channel. */
char _SEGGER_RTT[256];
static unsigned int ring_size, allocations;
static bool taken_by_others;

int SEGGER_RTT_AllocUpBuffer(const char *name, void *ring, unsigned int size, unsigned int flags)
{
	assert(!strcmp(name, "profbuf") && ring && flags == 1);
	if (taken_by_others)
		return -1;
	allocations++;
	ring_size = size;
	return 2;
}

unsigned int SEGGER_RTT_GetAvailWriteSpace(unsigned int channel)
{
	assert(channel == 2);
	return ring_size - 1;
}

unsigned int SEGGER_RTT_Write(unsigned int channel, const void *data, unsigned int size)
{
	assert(channel == 2 && ring_size);
	size = size < ring_size ? size : ring_size - 1;
	memcpy(received, data, size);
	return size;
}

static void check_segger(void)
{
	static char ring[8], zeros[sizeof(_SEGGER_RTT)];
	struct profbuf_sink sink;

	assert(send(profbuf_rtt_sink(ring, 1, PROFBUF_TEXT), "no room") == PROFBUF_ERR_SINK);
	profbuf_rtt_sink(ring, sizeof(ring), PROFBUF_TEXT);
	sink = profbuf_rtt_sink(ring, sizeof(ring), PROFBUF_TEXT);
	assert(send(sink, "more than fits") == 7 && !strcmp(received, "more th"));
	assert(allocations == 1);

	ring_size = 0; /* as SEGGER_RTT_Init() leaves it */
	assert(send(sink, "again") == 5 && allocations == 2);
	ring_size = 0;
	taken_by_others = true;
	assert(send(sink, "no channel") == PROFBUF_ERR_SINK);
	assert(!memcmp(_SEGGER_RTT, zeros, sizeof(zeros)));
}

int main(void)
{
	check_itm();
	check_segger();
	return 0;
}
