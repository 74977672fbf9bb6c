/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The figures of the running kernel at one moment, and their change since another.
 */
#ifndef PROFBUF_READING_H
#define PROFBUF_READING_H

#include "lib/model/profile.h"
#include "lib/model/survey.h"

struct reading {
	double time; /* as seconds_now() gives it */
	uint64_t recording;
	struct capture capture; /* the totals, without closed intervals */
	struct selection selection;
	struct profile profile;
	struct survey survey;
};

/*
 * Does not stop the machine. @last is the reading before, or NULL. Returns 0, or a
 * negative errno for netlink_problem().
 */
int reading_take(struct reading **reading, const struct reading *last);

/* Takes NULL too. */
void reading_free(struct reading *reading);

/* Two readings of one recording. With no @before, it runs from the recording's start. */
struct period {
	const struct reading *before, *now;
};

/* Each takes an item of @period->now, and gives what the period added to it. */
struct figures period_function(const struct period *period, size_t function);
struct figures period_edge(const struct period *period, const struct edge *edge);
struct totals period_image(const struct period *period, const struct build *build);
uint64_t period_loss(const struct period *period, const struct loss *loss);

/* The least and greatest time stay those of the whole recording. */
struct scope period_scope(const struct period *period, const struct scope *scope);

#endif
