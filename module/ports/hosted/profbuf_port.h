/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The hosted port: a Linux process. Documentation/design.md lists what a port supplies.
 */
#ifndef PROFBUF_PORT_H
#define PROFBUF_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROFBUF_INLINE static inline __attribute__((always_inline))

#define PROFBUF_PORT_MACHINE profbuf_port_machine()
#define PROFBUF_PORT_BUFFER 4096

unsigned int profbuf_port_machine(void);
size_t profbuf_port_build_id(const void **id);

PROFBUF_INLINE uint64_t profbuf_port_read(const uint64_t *count)
{
	return __atomic_load_n(count, __ATOMIC_RELAXED);
}

PROFBUF_INLINE void profbuf_port_increment(uint64_t *count)
{
	__atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

PROFBUF_INLINE bool profbuf_port_claim(uintptr_t *word, uintptr_t value)
{
	return __sync_bool_compare_and_swap(word, 0, value);
}

#endif
