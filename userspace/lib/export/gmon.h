/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two files that gprof reads. They share one choice of addresses, so they
 * are made together and are useless apart.
 */
#ifndef PROFBUF_GMON_H
#define PROFBUF_GMON_H

#include "lib/base/buffer.h"
#include "lib/model/calls.h"

/*
 * Fills two empty buffers with gmon.out and symbols.elf. @graph must have a
 * function. Returns false, with a finding, if there is nothing fit to write.
 * The caller frees the buffers either way. @repeats counts the repeated records
 * of all the files of one run, which share a limit.
 */
bool gmon_encode(const struct call_graph *graph, struct buffer *gmon, struct buffer *elf,
		 uint64_t *repeats, struct findings *findings);

#endif
