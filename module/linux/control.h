/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_CONTROL_H
#define PROFBUF_CONTROL_H

#include <uapi/profbuf.h>

#include "load.h"

/**
 * struct profbuf_request - a request to start, from any interface, not yet checked
 * @what: as in struct profbuf_start
 * @rate: likewise
 * @nr_names: in @names
 * @names: images and globs
 * @error: why it failed, or empty
 * @reason: the same in words that outlive the request, or NULL
 */
struct profbuf_request {
	u32 what;
	u32 rate;
	u32 nr_names;
	struct profbuf_name names[PROFBUF_MAX_NAMES];
	char error[PROFBUF_ERROR_SIZE];
	const char *reason;
};

/* Words the request's error as "@reason: @subject", or without @subject if NULL. Returns @err. */
int profbuf_refuse(struct profbuf_request *request, int err, const char *reason,
		   const char *subject);

/* The length of @name may be anything, and it need not end in NUL. */
int profbuf_request_add(struct profbuf_request *request, u32 flags, const char *name,
			size_t length);

int profbuf_control_start(struct profbuf_request *request);
void profbuf_control_stop(void);
int profbuf_control_reset(void);

/* Returns status->nr_images lines, for kvfree(), or NULL if there is no memory. */
struct profbuf_image_status *profbuf_control_status(struct profbuf_status *status);

/* Starts whatever awaited a module. The caller holds profbuf_lock. */
void profbuf_control_apply(struct profbuf_load *load);

#endif
