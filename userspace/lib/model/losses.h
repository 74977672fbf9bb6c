/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the target says that it could not record.
 */
#ifndef PROFBUF_LOSSES_H
#define PROFBUF_LOSSES_H

#include "lib/base/findings.h"
#include "lib/stream/record.h"

/* Appends the entries of a LOSSES record to a list, which is of the @totals or of intervals. */
void losses_add(struct loss **losses, size_t *count, const struct record *record, bool totals,
		struct findings *findings);

/* Sums the list by cause and detail, and reports what is a real loss. */
void losses_finish(struct loss *losses, size_t *count, struct findings *findings);

/* A few words for what @cause counts. */
const char *loss_name(uint64_t cause);

/* What to say after the name of @loss, if anything. */
const char *loss_extent(const struct loss *loss);

/* What to do about it, or NULL if nothing wanted was lost. */
const char *loss_remedy(uint64_t cause);

#endif
