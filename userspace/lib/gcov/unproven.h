/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names the functions whose latest counts are not proven whole, from their .gcno.
 */
#ifndef PROFBUF_UNPROVEN_H
#define PROFBUF_UNPROVEN_H

#include "lib/gcov/gcno.h"
#include "lib/model/objects.h"

/* Text such as "probe, remove and 12 more", which the caller frees; or NULL if there is none. */
char *unproven_names(const struct object *object, struct gcno_finder *finder);

#endif
