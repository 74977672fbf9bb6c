/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes a console's text out of the lines in which a log service has stored it: JSON,
 * and GitLab's lines with a time. All other bytes pass through as they are.
 */
#ifndef PROFBUF_LINES_H
#define PROFBUF_LINES_H

#include "lib/base/buffer.h"

/* Starts as all zeros but for @pass and @context. */
struct log_lines {
	void (*pass)(void *context, const void *data, size_t size);
	void *context;

	/* private: */
	struct buffer start; /* of a line that the last block did not end */
	bool overlong; /* that line is too long for either kind, and has been passed on so far */
	bool newline_due; /* unless the next line continues the last */
};

void log_lines_feed(struct log_lines *lines, const uint8_t *data, size_t size);

/* Passes on what it holds, as at the end of a file. More may follow. */
void log_lines_flush(struct log_lines *lines);

#endif
