/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads files into a capture, as people save them: compressed, in an archive, or as the
 * parts of a rotated log in any order.
 */
#ifndef PROFBUF_LOG_CAPTURES_H
#define PROFBUF_LOG_CAPTURES_H

#include "lib/base/findings.h"
#include "lib/stream/capture.h"

/* "-" is standard input. Exits if a file cannot be read at all. */
void captures_read(struct capture *capture, char **paths, size_t count, struct findings *findings);

#endif
