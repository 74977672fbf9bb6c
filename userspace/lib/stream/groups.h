/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds the records of each recording and interval against their seal.
 */
#ifndef PROFBUF_GROUPS_H
#define PROFBUF_GROUPS_H

#include "lib/base/findings.h"
#include "lib/stream/spool.h"

/* From best to worst. */
enum verdict {
	VERDICT_COMPLETE,
	VERDICT_PATCHED, /* earlier snapshots fill holes */
	VERDICT_UNFINISHED, /* an update has begun and not ended */
	VERDICT_LOST,
};

struct group {
	uint32_t interval;
	struct slot *const *slots; /* in key order */
	size_t count;
	const struct record *sealed_by; /* NULL if it has no seal, and @seal is then zero */
	struct seal seal;
	uint32_t snapshot; /* of that seal, or 0 */
	struct stretch
		stored; /* where model/batch.c finds its records, if they are not in memory */
	bool own_snapshot; /* only the records with the seal's snapshot number belong */
	bool unclosed; /* a later interval has begun, but the seal is still that of a dump */
	bool cumulative; /* an interval of firmware whose marks keep the counts */
	bool follows_gap; /* it is cumulative, and the mark before it is not whole */
	bool chosen; /* a selection wants its values */
	enum verdict verdict;
};

/*
 * Splits the sorted slots of one recording into groups, and judges them. Returns
 * the worst verdict, counting groups that are missing altogether. For @totals, damage
 * that a later snapshot makes up for does not count. The caller frees *@groups.
 */
enum verdict groups_judge(struct slot *const *slots, size_t count, bool totals,
			  struct group **groups, size_t *group_count, struct findings *findings);

/* The first of @slots that is a well-formed seal, or NULL. @seal is then zero. */
const struct record *seal_find(struct slot *const *slots, size_t count, struct seal *seal);

/* How many intervals the target has folded into the totals, and these groups lack. */
uint32_t groups_folded(const struct group *groups, size_t count);

/* Whether one of the group's slots still counts. */
bool group_holds(const struct group *group, const struct record *record);

const char *verdict_name(enum verdict verdict);

#endif
