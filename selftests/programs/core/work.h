/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WORK_H
#define WORK_H

#include <stdbool.h>

void leaf(void);
void signal_leaf(void);

/* Calls leaf() that often. */
void work(long calls);

/* Calls leaf() once from each of 64 places. */
void spread(void);

/* Whether functions of every calling convention got their arguments. */
bool arguments_arrive(void);

#endif
