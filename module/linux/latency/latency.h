/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The latency of chosen functions, with no rebuild. latency.c decides which functions are probed,
 * and probes.c has the return probe that times one.
 */
#ifndef PROFBUF_LATENCY_H
#define PROFBUF_LATENCY_H

#include "compat/kretprobes.h"
#include "durations/durations.h"

/* A function that a glob has matched. profbuf.lock protects all that the handlers do not use. */
struct profbuf_return_probe {
	/* In its load's list, which a panic may walk. */
	struct hlist_node node;
	struct kretprobe kretprobe;
	unsigned long function;
	enum profbuf_section section;
	enum profbuf_probe_state {
		PROFBUF_PROBE_NEW,
		PROFBUF_PROBE_ARMED,
		PROFBUF_PROBE_REFUSED,
		/* Its text was about to be freed. */
		PROFBUF_PROBE_TOO_LATE,
	} state;
	/* It is from a request that may yet fail. */
	bool pending;
	/* The kernel's count of missed calls, at the last drain. */
	unsigned int missed;
	/* A hash set of the tasks and interrupts that are in the function. */
	unsigned long *visitors;
	char name[];
};

unsigned long profbuf_return_probes_that_fit(void);
int profbuf_return_probe_arm(struct profbuf_return_probe *probe);
void profbuf_return_probe_drain(struct profbuf_return_probe *probe);

/* Disarms and frees each probe in @list for which @doomed returns true. */
unsigned int profbuf_return_probes_remove(struct hlist_head *list,
					  bool (*doomed)(const struct profbuf_return_probe *probe));

#endif
