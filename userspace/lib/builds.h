/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For selection.c: the images of a selection's recordings, and their builds.
 */
#ifndef PROFBUF_BUILDS_H
#define PROFBUF_BUILDS_H

#include "lib/selection.h"

/* Fills in the instances and the builds, and each recording's target. */
void builds_find(struct selection *selection);

/* Chooses, for each image that @images accepts, the newest build that @ids accepts. */
void builds_choose(struct selection *selection, struct matcher *images, struct matcher *ids,
		   struct findings *findings);

#endif
