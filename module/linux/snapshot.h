/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SNAPSHOT_H
#define PROFBUF_SNAPSHOT_H

#include "buffer.h"

bool profbuf_snapshot_can_be_consistent(void);
unsigned int profbuf_snapshot_read(bool consistent);
int profbuf_snapshot_take(struct profbuf_buffer *buffer, bool consistent);

#endif
