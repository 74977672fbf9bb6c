/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_CONSOLE_H
#define PROFBUF_CONSOLE_H

#include <profbuf/profbuf.h>

/* Takes whole lines of the text form. Only for the CPU that panics, once the others have stopped. */
extern const struct profbuf_sink profbuf_console;

#endif
