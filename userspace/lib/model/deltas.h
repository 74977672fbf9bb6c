/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Firmware sends each interval's counts together with those of all before it. This
 * gives each chosen group what it alone adds, so that the rest of the model only adds up.
 */
#ifndef PROFBUF_DELTAS_H
#define PROFBUF_DELTAS_H

#include "lib/model/selection.h"

/*
 * For @totals, a record also brings the counts of any lost ones before it. Otherwise one
 * that cannot be told from those is left out. The new records are in @selection->deltas.
 */
void deltas_find(struct selection *selection, bool totals, struct findings *findings);

#endif
