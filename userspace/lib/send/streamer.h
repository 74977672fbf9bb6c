/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a destination up to date with profbuf.ko, until SIGTERM or SIGINT.
 */
#ifndef PROFBUF_STREAMER_H
#define PROFBUF_STREAMER_H

#include "lib/send/destination.h"
#include "lib/stream/frame.h"

/**
 * struct stream_settings - times are in milliseconds
 * @to: the destination
 * @form: of the frames
 * @period: between updates, when no event brings one sooner
 * @resend: on a line, between the times that everything is sent again
 * @timeout: for a collector's answer, and for the last snapshot to arrive
 * @backlog: bytes of memory for what is not acknowledged
 */
struct stream_settings {
	struct destination to;
	enum profbuf_form form;
	unsigned int period, resend, timeout;
	size_t backlog;
};

enum stream_outcome {
	STREAM_ARRIVED,
	STREAM_PARTIAL, /* all that was held arrived, but some totals are older than they might be */
	STREAM_FAILED,
};

/* Says in messages what goes wrong, and exits if it cannot start. */
enum stream_outcome stream_until_signal(const struct stream_settings *settings);

#endif
