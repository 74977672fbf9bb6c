/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads that do slow work, such as waiting for a disk, for an event loop.
 */
#ifndef PROFBUF_WORKERS_H
#define PROFBUF_WORKERS_H

#include <event2/event.h>
#include <sys/queue.h>

/* Whatever @work touches belongs to its thread from workers_add() until @done. */
struct job {
	void (*work)(void *context); /* on a worker */
	void (*done)(void *context); /* afterwards, in the event loop */
	void *context;
	STAILQ_ENTRY(job) link;
};

struct workers;

struct workers *workers_start(struct event_base *base, unsigned int count);

/* Jobs start in the order in which they were added. */
void workers_add(struct workers *workers, struct job *job);

/* Every job must be done. */
void workers_stop(struct workers *workers);

#endif
