/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a result for each label would take. Every label gets a file for every object,
 * so that is the product of two numbers that are both cheap to claim.
 */
#ifndef PROFBUF_SPLIT_H
#define PROFBUF_SPLIT_H

#include "lib/model/labels.h"

/* Takes no longer than reading the capture did. False comes with a finding. */
bool split_is_within_limits(const struct labels *labels, const struct selection *selection,
			    struct findings *findings);

#endif
