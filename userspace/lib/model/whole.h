/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which counts are whole. gcov derives most counts from the compiler's own counters
 * by subtraction, so those are false if they were read while a task was in the function.
 */
#ifndef PROFBUF_WHOLE_H
#define PROFBUF_WHOLE_H

#include "lib/model/objects.h"

/* Whether a HELD record names only functions that @layout has. */
bool held_fits(const struct record *held, const struct layout *layout);

/*
 * Fills in the counts of an object that has only its records as read, all from @recording.
 * If the target did not prove them itself, @findings says why some are left out.
 */
void whole_choose(struct object *object, const struct selection *selection,
		  const struct recording *recording, struct findings *findings);

/* For each entry of the layout, whether a HELD record names it. The caller frees the list. */
bool *whole_held(const struct object *object);

/*
 * For each entry of the layout, whether the object's counts lack any of that function's.
 * The caller frees the list. NULL means that they lack none.
 */
bool *whole_lacking(const struct object *object);

#endif
