/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What instrumentation costs a firmware, as far as its ELF file shows.
 */
#ifndef PROFBUF_COST_H
#define PROFBUF_COST_H

#include "lib/base/findings.h"
#include "lib/elf/elffile.h"

/* The count that stands for a counter that has run a lot. */
#define BUSY_COUNT 1000000

/* In bytes. Initialised data takes both. */
struct footprint {
	uint64_t ram, flash;
};

/* Bytes in one snapshot of the counters. */
struct dump_size {
	uint64_t idle; /* if all are zero */
	uint64_t busy; /* if all are BUSY_COUNT */
};

struct cost {
	size_t objects;
	uint64_t counter_count;
	struct footprint counters;
	struct footprint tables; /* the compiler's */
	struct footprint library; /* profbuf's own, judged by the names of symbols */
	struct footprint whole; /* every section of the file */
	struct dump_size binary, text;
};

void cost_measure(struct cost *cost, const struct elf_file *elf, struct findings *findings);

#endif
