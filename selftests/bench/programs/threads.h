/* SPDX-License-Identifier: GPL-2.0 */
#ifndef THREADS_H
#define THREADS_H

/* What each thread runs, @times over. It exits if it gets a wrong result. */
void work(unsigned long times);

#endif
