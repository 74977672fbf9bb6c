/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One line on standard error that says how far a long command has got. It shows only
 * on a terminal, and only from half a second after the first call.
 */
#ifndef PROFBUF_PROGRESS_H
#define PROFBUF_PROGRESS_H

/* Cheap enough for every step of a loop. A narrow terminal cuts the end of the line. */
void progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Wipes the line. What message.h prints does so by itself; other output must ask first. */
void progress_clear(void);

#endif
