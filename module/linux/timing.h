/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_TIMING_H
#define PROFBUF_TIMING_H

#include "encoder.h"

/* The caller of these holds profbuf_lock. This one comes before a timed module runs. */
int profbuf_timing_prepare(void);
void profbuf_timing_drain(bool in_panic);
void profbuf_timing_put_head(struct profbuf_encoder *enc);

void profbuf_timing_uninit(void);

#endif
