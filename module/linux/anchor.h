/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the instrumented objects of a module are found.
 *
 * A stock kernel runs no constructors in modules, and symbols can be stripped. But the loader
 * always finds the parameters, so each object poses as one, hidden from sysfs: its anchor. The
 * parameter's ops are profbuf_anchor_v1, which also makes the module depend on profbuf.
 */
#ifndef PROFBUF_ANCHOR_H
#define PROFBUF_ANCHOR_H

#include "compat/unexported.h"
#include "object.h"

/* The plugin's description of an object's per-CPU counters. There is a pointer for each chunk. */
struct profbuf_percpu_table {
	const u64 *counters;
	size_t count;
	u64 __percpu **pointers;
};

/* The parameter's argument. module/kbuild/anchor.h spells it out in assembler. */
struct profbuf_anchor {
	/* A pointer to the compiler's table. There is none, or it is NULL, if there is no code. */
	const void *const *begin;
	const void *const *end;
	/* NULL unless the object has per-CPU counters. */
	const struct profbuf_percpu_table *percpu;
	/* Each PROFBUF_SCOPE(). */
	const struct profbuf_site *sites;
	const struct profbuf_site *sites_end;
	/* The object was built with -finstrument-functions. */
	unsigned long timed;
	/* Its functions that can be called indirectly. These are NULL but in a training build. */
	const struct profbuf_call_target *targets, *targets_end;
};

extern const struct kernel_param_ops profbuf_anchor_v1;

const struct profbuf_anchor *profbuf_anchor_next(const struct module *mod, size_t *index);
bool profbuf_anchor_open(const struct profbuf_anchor *anchor, struct profbuf_object *object);

/* @mod is NULL for vmlinux. */
#define for_each_anchor(anchor, mod) \
	for (size_t index_ = 0; ((anchor) = profbuf_anchor_next(mod, &index_));)

#endif
