/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A collector's folder, with a store for each sender's name. A store gathers
 * frames while its last batch is being written, so the event loop never waits for
 * the disk, and a slower disk gets larger batches.
 */
#ifndef PROFBUF_STORE_H
#define PROFBUF_STORE_H

#include <event2/event.h>
#include <sys/queue.h>

#include "lib/stream/frame.h"
#include "lib/stream/recordings.h"

struct folder;
struct store;

/* One of the inputs that feed a store. Positions count the input's own bytes. */
struct source {
	/*
	 * Called from the event loop after each turn on the disk. With a @problem, what
	 * lay past @stored is gone, and the source has been detached.
	 */
	void (*notify)(void *context, const char *problem);
	void *context;

	uint64_t offered; /* by the owner: every frame before this has been added */
	uint64_t stored; /* every frame before this is on disk */
	struct store *store; /* NULL unless attached */

	/* private: */
	uint64_t writing;
	LIST_ENTRY(source) link;
};

/*
 * Makes and locks the folder, or exits with a message. A capture that compacts to
 * @max_size bytes or more takes no more frames.
 */
struct folder *folder_open(struct event_base *base, const char *path, uint64_t max_size);

/* Runs the event loop until all that was added is on disk. Returns false if any ever failed. */
bool folder_flush(struct folder *folder);

/* After folder_flush(), with no source attached. */
void folder_close(struct folder *folder);

/* @name must be valid. Returns whether the store has other sources. */
bool store_attach(struct folder *folder, const char *name, struct source *source);

/* What the source added is still written. Does nothing unless it is attached. */
void store_detach(struct source *source);

/* That of the store's name. It outlives the store, until the folder is closed. */
struct loose_end *store_loose_end(struct store *store);

void store_add(struct store *store, const struct record *record);

/* Writes as soon as it can. Otherwise frames wait for up to a second. */
void store_flush(struct store *store);

/* If so, sources should flush and then add nothing until they are notified. */
bool store_is_full(const struct store *store);

#endif
