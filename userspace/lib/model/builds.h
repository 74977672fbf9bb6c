/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For selection.c: the images of a selection's recordings, and their builds.
 */
#ifndef PROFBUF_BUILDS_H
#define PROFBUF_BUILDS_H

#include "lib/model/selection.h"

/* Fills in the instances and the builds, and each recording's target. */
void builds_find(struct selection *selection);

/*
 * Chooses, for each image that @images accepts, the newest build that @ids accepts,
 * and those builds of firmware that hold other objects. @elf may be NULL.
 */
void builds_choose(struct selection *selection, struct matcher *images, struct matcher *ids,
		   const struct elf_file *elf, struct findings *findings);

/* Whether a chosen build is that of @elf. If none is, @findings names the ids. */
bool builds_have_elf(const struct selection *selection, const struct elf_file *elf,
		     struct findings *findings);

#endif
