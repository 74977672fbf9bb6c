/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For commands that write a capture. The path "-" is standard output, and both
 * functions exit with a message on failure.
 */
#ifndef PROFBUF_SAVE_H
#define PROFBUF_SAVE_H

#include "lib/stream/frame.h"

/* Refuses to put the binary form on the user's terminal. */
void check_output(const char *path, enum profbuf_form form);

void write_output(const char *path, const struct buffer *stream);

#endif
