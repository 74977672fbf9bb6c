/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEXSUM_H
#define HEXSUM_H

/* Returns the sum of the hex digits in @text, or -1 if it holds anything else. */
int hexsum(const char *text);

#endif
