// SPDX-License-Identifier: GPL-2.0
/*
 * Dumps through RTT, with a ring that is shorter than a record. It first shows what happens while
 * no host reads, and on a Cortex-M, what the ITM's sink does when there is no ITM.
 */
#include "ports.h"

void on_tick(uintptr_t pc)
{
	(void)pc;
}

void run(unsigned int core)
{
	static char ring[37], other[37];
	struct profbuf_sink sink;
	int status = 1;

	profbuf_init("probe", 1 + core);
	for (int i = 0; i < 7; i++)
		early();
#if __ARM_ARCH_PROFILE == 'M'
	sink = profbuf_itm_sink(0);
	print("itm", -profbuf_dump(&sink, 0));
	finish();
#endif
	sink = profbuf_rtt_sink(ring, sizeof(ring), PROFBUF_BINARY);
	profbuf_dump_begin(&sink, 0);
	for (int i = 0; i < 10000 && status == 1; i++)
		status = profbuf_pull();
	/* Asking for the sink again must keep the bytes that the host has not read. */
	sink = profbuf_rtt_sink(ring, sizeof(ring), PROFBUF_BINARY);
	print("unread", status);

	while (status == 1)
		status = profbuf_pull();
	print("dump", -status);
	sink = profbuf_rtt_sink(other, sizeof(other), PROFBUF_BINARY);
	print("second ring", -profbuf_dump(&sink, 0));
	finish();
}
