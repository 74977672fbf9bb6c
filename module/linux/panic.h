/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_PANIC_H
#define PROFBUF_PANIC_H

#include <linux/types.h>

/* Zeroed memory, for kfree(). During a panic it comes from a reserve and is never freed. */
void *profbuf_alloc(size_t size);

int profbuf_panic_init(void);
void profbuf_panic_uninit(void);

#endif
