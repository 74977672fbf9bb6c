/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up the records of an object into a few of its own, which mean the same.
 */
#ifndef PROFBUF_CONDENSE_H
#define PROFBUF_CONDENSE_H

#include "lib/model/objects.h"

/* Afterwards @object points into no capture, but only into @object->sums. */
void object_condense(struct object *object);

/* Takes NULL too. */
void object_sums_free(struct object_sums *sums);

#endif
