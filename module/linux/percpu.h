/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_PERCPU_H
#define PROFBUF_PERCPU_H

#include <linux/percpu.h>
#include <linux/types.h>

struct profbuf_load;

/**
 * struct profbuf_chunk - counters that each CPU has a copy of
 * @shared: where the compiler's table says that they are; atomic updates land here
 * @copies: where the plugin's updates land
 * @pointer: the module's own word that leads its code to @copies
 * @count: counters in each
 */
struct profbuf_chunk {
	const u64 *shared;
	u64 __percpu *copies;
	u64 __percpu **pointer;
	u32 count;
};

/**
 * struct profbuf_percpu - the per-CPU memory of a loaded module
 * @nr_chunks: in @chunks
 * @chunks: of all its objects
 */
struct profbuf_percpu {
	unsigned int nr_chunks;
	struct profbuf_chunk chunks[];
};

/*
 * Returns NULL for a module with no per-CPU counters. After an ERR_PTR(), the module
 * must not run. For all of these, the caller holds profbuf_lock.
 */
struct profbuf_percpu *profbuf_percpu_attach(const struct profbuf_load *load);
void profbuf_percpu_detach(struct profbuf_percpu *percpu);
void profbuf_percpu_free(struct profbuf_percpu *percpu);
void profbuf_percpu_uninit(void);

#endif
