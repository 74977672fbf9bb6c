// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The sink for Segger's RTT: a ring in RAM, which a probe empties while the core runs. A probe
 * reads only one control block, so a firmware that links Segger's library gets a channel in that.
 */
#include <profbuf/probe.h>

#include "port.h"

#define NAME "profbuf"
#define MAX_SIZE (1UL << 30)

/* The flag that makes Segger's library take what fits, and say how much that was. */
#define MODE_TRIM 1

/* One byte stays free, so that equal offsets mean an empty ring. */
struct channel {
	const char *name;
	uint8_t *ring;
	uint32_t size;
	uint32_t write_offset;
	uint32_t read_offset;
	uint32_t flags;
};

struct control_block {
	char id[16];
	uint32_t up_channels;
	uint32_t down_channels;
	struct channel up;
	/* It has no ring. Some viewers refuse a block that has no such channel. */
	struct channel down;
};

/* Tools look for this name in the ELF file. The block of Segger's library replaces this one. */
__attribute__((weak)) struct control_block _SEGGER_RTT;

/* These are NULL without that library. Its old releases lack the last. */
__attribute__((weak)) int SEGGER_RTT_AllocUpBuffer(const char *name, void *ring, unsigned int size,
						   unsigned int flags);
__attribute__((weak)) unsigned int SEGGER_RTT_Write(unsigned int channel, const void *data,
						    unsigned int size);
__attribute__((weak)) unsigned int SEGGER_RTT_GetAvailWriteSpace(unsigned int channel);

static struct {
	void *ring;
	uint32_t size;
	/* In Segger's library, or negative if it had none free. */
	int channel;
} rtt;

/* The probe reads memory at any moment, so what it is told about must be there first. */
#define memory_barrier() __atomic_thread_fence(__ATOMIC_SEQ_CST)

static long write_own(void *context, const void *data, size_t size)
{
	struct channel *up = context;
	uint32_t offset = up->write_offset, unread = PROFBUF_ONCE(up->read_offset);
	const uint8_t *bytes = data;
	size_t taken = 0;

	if (unread >= up->size)
		return PROFBUF_ERR_SINK;
	memory_barrier();
	while (taken < size) {
		uint32_t next = offset + 1 == up->size ? 0 : offset + 1;

		if (next == unread)
			break;
		up->ring[offset] = bytes[taken++];
		offset = next;
	}
	memory_barrier();
	PROFBUF_ONCE(up->write_offset) = offset;
	return (long)taken;
}

static void make_block(struct control_block *block)
{
	/* Backwards, or a probe that searches for the id could find this copy. */
	static const char id[] = "TTR REGGES";
	const size_t length = sizeof(id) - 1;

	block->up_channels = 1;
	block->down_channels = 1;
	block->up.name = NAME;
	block->up.ring = rtt.ring;
	block->up.size = rtt.size;
	block->up.flags = MODE_TRIM;
	block->down.name = NAME;
	memory_barrier();
	for (size_t i = 0; i < length; i++)
		PROFBUF_ONCE(block->id[length - 1 - i]) = id[i];
}

static void allocate_channel(void)
{
	rtt.channel = SEGGER_RTT_AllocUpBuffer(NAME, rtt.ring, rtt.size, MODE_TRIM);
}

static long write_segger(void *context, const void *data, size_t size)
{
	(void)context;
	/* A late SEGGER_RTT_Init() clears the channel, which then claims to have endless room. */
	if (rtt.channel >= 0 && SEGGER_RTT_GetAvailWriteSpace &&
	    SEGGER_RTT_GetAvailWriteSpace(rtt.channel) >= rtt.size)
		allocate_channel();
	return rtt.channel < 0 ? PROFBUF_ERR_SINK : (long)SEGGER_RTT_Write(rtt.channel, data, size);
}

static long refuse(void *context, const void *data, size_t size)
{
	(void)context;
	(void)data;
	(void)size;
	return PROFBUF_ERR_SINK;
}

struct profbuf_sink profbuf_rtt_sink(void *buffer, size_t size, enum profbuf_form form)
{
	bool segger = SEGGER_RTT_AllocUpBuffer && SEGGER_RTT_Write;

	/* A block that is in use without Segger's functions belongs to some other library. */
	if (!rtt.ring && buffer && size >= 2 && size <= MAX_SIZE && (segger || !*_SEGGER_RTT.id)) {
		rtt.ring = buffer;
		rtt.size = size;
		if (segger)
			allocate_channel();
		else
			make_block(&_SEGGER_RTT);
	}
	if (!buffer || buffer != rtt.ring)
		return (struct profbuf_sink){ refuse, NULL, form };
	return (struct profbuf_sink){ segger ? write_segger : write_own, &_SEGGER_RTT.up, form };
}
