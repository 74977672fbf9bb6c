/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A table of arcs or samples in the application's memory, as a source for the export.
 */
#ifndef PROFBUF_TALLY_H
#define PROFBUF_TALLY_H

#include "export.h"
#include "table.h"

/* A table cannot hold the address 0. A bare port ignores the lowest bit, so that can mark it. */
#ifdef PROFBUF_BARE_H
#define profbuf_nonzero(address) ((address) | 1)
#else
#define profbuf_nonzero(address) ((address) ?: 1)
#endif

/* What a TIMES record begins with. */
struct profbuf_timed_head {
	uint64_t rate;
	uint32_t cost;
};

/**
 * struct profbuf_tally - the head of that memory
 * @source: in the export's list
 * @rate: samples a second, or 0 for arcs
 * @timed: NULL unless the arcs are timed
 * @in_use: a thread counts in it; for a port that has threads
 * @table: the rest of the memory
 */
struct profbuf_tally {
	struct profbuf_source source;
	uint32_t rate;
	uint32_t in_use;
	const struct profbuf_timed_head *timed;
	struct profbuf_table table;
};

/* Returns NULL if @size is too small. The caller passes the result to profbuf_source_add(). */
struct profbuf_tally *profbuf_tally_init(uint64_t *memory, size_t size, uint32_t rate);

/* All that starting takes where one table serves: a hook finds it in @home. */
int profbuf_tally_start(uint64_t *memory, size_t size, uint32_t rate, struct profbuf_table **home);

/* Counts an arc, given the return address and an address in the callee. */
void profbuf_call(uintptr_t from, uintptr_t to);

#endif
