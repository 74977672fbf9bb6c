/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SNAPSHOT_H
#define PROFBUF_SNAPSHOT_H

#include "buffer.h"

/* What a reader already has: this recording's closed intervals, up to this one. */
struct profbuf_since {
	u64 recording;
	u32 interval;
};

int profbuf_snapshot_take(struct profbuf_buffer *buffer, bool may_stop, struct profbuf_since since);
void profbuf_snapshot_free(struct profbuf_buffer *buffer);

/* For these three, the caller holds profbuf_lock. */
int profbuf_snapshot_keep_last(void);
void profbuf_snapshot_read(bool may_stop);
void profbuf_snapshot_put_interval(struct profbuf_encoder *enc, u32 interval, const char *label,
				   unsigned int flags);

void profbuf_snapshot_put_panic(struct profbuf_encoder *enc, size_t interval_bytes);

#endif
