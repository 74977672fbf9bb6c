// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/alloc.h"
#include "lib/base/files.h"
#include "lib/base/message.h"
#include "lib/collect/journal.h"
#include "lib/collect/store.h"
#include "lib/collect/workers.h"

/* Syncs that are under way together share the file system's commit. */
#define WRITERS 8

/* A store gathers up to MAX_BATCH bytes, or MIN_BATCH while all of them hold MAX_BUFFERED. */
#define MAX_BATCH (1 << 20)
#define MIN_BATCH (16 << 10)
#define MAX_BUFFERED (16 << 20)

/* A file is compacted when it has doubled and grown by this much more. */
#define SLACK (64 << 10)

struct folder {
	const char *path;
	int fd;
	uint64_t max_size;
	struct event_base *base;
	struct event *tick;
	struct workers *writers, *compactor;
	LIST_HEAD(, store) stores;
	struct store *compacting; /* or next in line, once its batch is written */
	void *loose_ends; /* a tree of struct named_end */
	size_t buffered;
	bool failed;
};

struct store {
	struct folder *folder;
	LIST_ENTRY(store) link;
	LIST_HEAD(, source) sources;
	struct buffer gathered;
	bool due; /* a flush is waiting for its turn */
	uint64_t compacted; /* the file's size after its last compaction, or 0 */
	uint64_t excess; /* bytes past the size at which it is due for the next */

	/* While @busy, a worker owns the fields below. It only reads the journal's name. */
	bool busy;
	struct job job;
	struct journal journal;
	struct buffer batch;
	const char *problem;
};

static void advance(struct store *store);

static void notify_sources(struct store *store, const char *problem)
{
	for (struct source *source = LIST_FIRST(&store->sources), *next; source; source = next) {
		next = LIST_NEXT(source, link);
		if (problem)
			store_detach(source);
		source->notify(source->context, problem);
	}
}

static void release(struct store *store, struct buffer *frames)
{
	store->folder->buffered -= frames->size;
	buffer_free(frames);
}

static void measure(struct store *store)
{
	uint64_t allowed = 2 * store->compacted + SLACK;

	store->excess = store->journal.size > allowed ? store->journal.size - allowed : 0;
}

/* Gives the compactor, if it is free, to the store that needs it most. */
static void offer_compactor(struct folder *folder)
{
	struct store *store, *best = NULL;

	if (folder->compacting)
		return;
	LIST_FOREACH(store, &folder->stores, link)
		if (store->excess > (best ? best->excess : 0))
			best = store;
	folder->compacting = best;
	if (best)
		advance(best);
}

static void write_batch(void *context)
{
	struct store *store = context;

	if (store->batch.size && !store->problem)
		store->problem = journal_append(&store->journal, &store->batch);
}

static void fail(struct store *store)
{
	char *text = xasprintf("cannot write %s: %s", store->journal.name, store->problem);

	if (LIST_EMPTY(&store->sources))
		message("%s", text);
	store->folder->failed = true;
	release(store, &store->gathered);
	notify_sources(store, text);
	free(text);
}

static void batch_done(void *context)
{
	struct store *store = context;
	struct source *source;

	release(store, &store->batch);
	if (store->problem)
		fail(store);
	LIST_FOREACH(source, &store->sources, link)
		source->stored = source->writing;
	store->busy = false;
	measure(store);
	if (store->excess)
		offer_compactor(store->folder);
	advance(store);
	notify_sources(store, NULL);
}

static void compact(void *context)
{
	struct store *store = context;

	store->problem = journal_compact(&store->journal);
}

static void compaction_done(void *context)
{
	struct store *store = context;
	struct folder *folder = store->folder;

	if (store->problem)
		message("warning: cannot compact %s/%s: %s; it is intact, but larger than need be",
			folder->path, store->journal.name, store->problem);
	store->compacted = store->journal.size;
	store->excess = 0;
	store->busy = false;
	folder->compacting = NULL;
	offer_compactor(folder);
	advance(store);
	notify_sources(store, NULL);
}

static void start(struct store *store, struct workers *workers, void (*work)(void *),
		  void (*done)(void *))
{
	store->busy = true;
	store->job = (struct job){ .work = work, .done = done, .context = store };
	workers_add(workers, &store->job);
}

/* Starts the store's next turn on the disk, if it has one. It calls no source. */
static void advance(struct store *store)
{
	struct folder *folder = store->folder;
	struct source *source;

	if (store->busy)
		return;
	if (folder->compacting == store) {
		start(store, folder->compactor, compact, compaction_done);
		return;
	}
	/* Only a compaction can tell whether a file this large may grow. */
	if (!store->due || (store->excess && store->journal.size > 2 * folder->max_size))
		return;

	store->due = false;
	store->batch = store->gathered;
	store->gathered = (struct buffer){};
	store->problem = NULL;
	if (store->compacted >= folder->max_size)
		store->problem = "it has reached the collector's --max-size; move it away";
	LIST_FOREACH(source, &store->sources, link)
		source->writing = source->offered;
	start(store, folder->writers, write_batch, batch_done);
}

void store_add(struct store *store, const struct record *record)
{
	size_t before = store->gathered.size;

	frame_write(&store->gathered, record, PROFBUF_BINARY);
	store->folder->buffered += store->gathered.size - before;
}

void store_flush(struct store *store)
{
	struct source *source;

	store->due |= store->gathered.size > 0;
	LIST_FOREACH(source, &store->sources, link)
		store->due |= source->offered > source->writing;
	advance(store);
}

bool store_is_full(const struct store *store)
{
	return store->gathered.size >=
	       (store->folder->buffered < MAX_BUFFERED ? MAX_BATCH : MIN_BATCH);
}

static bool is_settled(const struct store *store)
{
	return !store->busy && !store->gathered.size && !store->excess;
}

static bool is_unused(const struct store *store)
{
	return is_settled(store) && LIST_EMPTY(&store->sources);
}

static struct store *find_store(struct folder *folder, const char *name)
{
	char *file = xasprintf("%s.pbuf", name);
	struct store *store;

	LIST_FOREACH(store, &folder->stores, link) {
		if (!strcmp(store->journal.name, file)) {
			free(file);
			return store;
		}
	}
	store = xcalloc(1, sizeof(*store));
	store->folder = folder;
	store->journal = (struct journal){ .folder = folder->fd, .name = file };
	LIST_INSERT_HEAD(&folder->stores, store, link);
	return store;
}

/* Between senders the file is the user's, so what was known of it is void. */
static void start_afresh(struct store *store)
{
	struct journal *journal = &store->journal;
	struct stat status;

	journal->inode = 0;
	journal->size = 0;
	store->compacted = 0;
	if (fstatat(journal->folder, journal->name, &status, AT_SYMLINK_NOFOLLOW) ||
	    (uint64_t)status.st_size < store->folder->max_size)
		return;
	journal->size = status.st_size;
	measure(store);
	offer_compactor(store->folder);
}

bool store_attach(struct folder *folder, const char *name, struct source *source)
{
	source->store = find_store(folder, name);
	if (is_unused(source->store))
		start_afresh(source->store);
	LIST_INSERT_HEAD(&source->store->sources, source, link);
	return LIST_NEXT(source, link);
}

void store_detach(struct source *source)
{
	if (source->store)
		LIST_REMOVE(source, link);
	source->store = NULL;
}

struct named_end {
	struct loose_end end;
	char name[];
};

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct named_end *)a)->name, ((const struct named_end *)b)->name);
}

struct loose_end *store_loose_end(struct store *store)
{
	size_t size = strlen(store->journal.name) + 1;
	struct named_end *fresh = xcalloc(1, sizeof(*fresh) + size), **known;

	memcpy(fresh->name, store->journal.name, size);
	known = must(tsearch(fresh, &store->folder->loose_ends, by_name));
	if (*known != fresh)
		free(fresh);
	return &(*known)->end;
}

/* Returns whether there is nothing left to wait for. */
static bool sweep(struct folder *folder)
{
	bool settled = true;

	for (struct store *store = LIST_FIRST(&folder->stores), *next; store; store = next) {
		next = LIST_NEXT(store, link);
		store_flush(store);
		settled &= is_settled(store);
		if (is_unused(store)) {
			LIST_REMOVE(store, link);
			free(store->journal.name);
			free(store);
		}
	}
	return settled;
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
	(void)fd;
	(void)what;
	sweep(context);
}

struct folder *folder_open(struct event_base *base, const char *path, uint64_t max_size)
{
	struct folder *folder = xcalloc(1, sizeof(*folder));

	*folder = (struct folder){ .path = path, .max_size = max_size, .base = base };
	folder->fd = open_folder(path);
	if (folder->fd < 0)
		die("cannot open the folder %s: %s", path, strerror(-folder->fd));
	if (flock(folder->fd, LOCK_EX | LOCK_NB))
		die("cannot lock %s: %s", path,
		    errno == EWOULDBLOCK ? "another collector uses it; choose another folder" :
					   strerror(errno));
	if (faccessat(folder->fd, ".", W_OK, 0))
		die("cannot write in %s: %s", path, strerror(errno));
	unlinkat(folder->fd, JOURNAL_DRAFT, 0);

	folder->writers = workers_start(base, WRITERS);
	folder->compactor = workers_start(base, 1);
	folder->tick = must(event_new(base, -1, EV_PERSIST, on_tick, folder));
	event_add(folder->tick, &(struct timeval){ .tv_sec = 1 });
	return folder;
}

bool folder_flush(struct folder *folder)
{
	while (!sweep(folder))
		event_base_loop(folder->base, EVLOOP_ONCE);
	return !folder->failed;
}

void folder_close(struct folder *folder)
{
	sweep(folder);
	event_free(folder->tick);
	workers_stop(folder->compactor);
	workers_stop(folder->writers);
	tdestroy(folder->loose_ends, free);
	close(folder->fd);
	free(folder);
}
