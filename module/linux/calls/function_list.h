/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that ftrace hooks in an image. With their list, the host can name those that
 * were never called.
 */
#ifndef PROFBUF_FUNCTION_LIST_H
#define PROFBUF_FUNCTION_LIST_H

#include "recording.h"

/* Zeroed, it is empty. profbuf.lock protects it. */
struct profbuf_function_list {
	/* The payload of each section's HOOKS record. It never changes once it is @ready. */
	struct profbuf_buffer payloads[PROFBUF_NR_SECTIONS];
	bool ready[PROFBUF_NR_SECTIONS];
};

int profbuf_function_list_add(struct profbuf_function_list *list, const struct profbuf_load *load,
			      enum profbuf_section section, const unsigned long *ips, int count);
void profbuf_function_list_encode(const struct profbuf_function_list *list,
				  const struct profbuf_image *image, struct profbuf_encoder *enc);
void profbuf_function_list_free(struct profbuf_function_list *list);

#endif
