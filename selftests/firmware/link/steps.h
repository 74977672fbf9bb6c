/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STEPS_H
#define STEPS_H

/* Calls stride() that many times, and returns the number. */
int walk(int steps);
int stride(int position);

#endif
