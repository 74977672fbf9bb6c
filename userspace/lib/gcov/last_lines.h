/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lcov 2 takes the functions that start on one line for one function, and stops unless they
 * also end on one line. They do not where a macro defines a wrapper and then the head of a
 * function, as SYSCALL_DEFINE1() does.
 */
#ifndef PROFBUF_LAST_LINES_H
#define PROFBUF_LAST_LINES_H

#include "lib/base/buffer.h"

/*
 * Gives all the functions of a .gcno that start on one line the last line of the longest.
 * No count changes. Records that cannot be read stay as they are.
 */
void last_lines_align(struct buffer *gcno);

#endif
