// SPDX-License-Identifier: GPL-2.0
/*
 * The collector's folder, with a store for each sender's name. A store gathers frames while its
 * last batch is being written, so the event loop never waits for the disk, and a slower disk
 * gets larger batches. One store at a time is compacted.
 */
#include "lib/net/collector.h"

/* Syncs that are under way together share the file system's commit. */
#define WRITERS 8

/* A store gathers up to MAX_BATCH bytes, or MIN_BATCH while all of them hold MAX_BUFFERED. */
#define MAX_BATCH (1 << 20)
#define MIN_BATCH (16 << 10)
#define MAX_BUFFERED (16 << 20)

/* A file is compacted when it has doubled and grown by this much more. */
#define SLACK (64 << 10)

/* Milliseconds for which frames wait if no input asks for a flush */
#define FLUSH_PERIOD 1000

struct store {
	LIST_ENTRY(store) link;
	LIST_HEAD(, collector_input) inputs;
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

static struct {
	const char *path;
	int fd;
	uint64_t max_size;
	struct event *tick;
	struct workers *writers, *compactor;
	LIST_HEAD(, store) stores;
	struct store *compacting; /* or next in line, once its batch is written */
	struct set resumable; /* the files that have had records with no recording id */
	ARRAY(struct resume_point *) resume_points; /* for each of those */
	size_t buffered;
	bool failed;
} folder;

static void start_next_job(struct store *store);

static void notify_inputs(struct store *store, const char *problem)
{
	for (struct collector_input *at = LIST_FIRST(&store->inputs), *next; at; at = next) {
		next = LIST_NEXT(at, link);
		if (problem)
			store_detach(at);
		at->notify(at->context, problem);
	}
}

static void release(struct buffer *frames)
{
	folder.buffered -= frames->size;
	buffer_free(frames);
}

/* Gives the compactor, if it is free, to the store that needs it most. */
static void offer_compactor(void)
{
	struct store *store, *best = NULL;

	if (folder.compacting)
		return;
	LIST_FOREACH(store, &folder.stores, link)
		if (store->excess > (best ? best->excess : 0))
			best = store;
	folder.compacting = best;
	if (best)
		start_next_job(best);
}

static void update_excess(struct store *store)
{
	store->excess = sub_saturating(store->journal.size, 2 * store->compacted + SLACK);
	if (store->excess)
		offer_compactor();
}

static void write_batch(void *context)
{
	struct store *store = context;

	if (store->batch.size && !store->problem)
		store->problem = journal_append(&store->journal, &store->batch);
}

static void fail(struct store *store)
{
	AUTO_FREE char *text =
		xasprintf("cannot write %s: %s", store->journal.name, store->problem);

	if (LIST_EMPTY(&store->inputs))
		message("%s", text);
	folder.failed = true;
	release(&store->gathered);
	notify_inputs(store, text);
}

static void batch_done(void *context)
{
	struct store *store = context;
	struct collector_input *input;

	release(&store->batch);
	if (store->problem)
		fail(store);
	LIST_FOREACH(input, &store->inputs, link)
		input->stored = input->writing;
	store->busy = false;
	update_excess(store);
	start_next_job(store);
	notify_inputs(store, NULL);
}

static void compact(void *context)
{
	struct store *store = context;

	store->problem = journal_compact(&store->journal);
}

static void compaction_done(void *context)
{
	struct store *store = context;

	if (store->problem)
		message("warning: cannot compact %s/%s: %s; it is intact, but larger than need be",
			folder.path, store->journal.name, store->problem);
	store->compacted = store->journal.size;
	store->excess = 0;
	store->busy = false;
	folder.compacting = NULL;
	offer_compactor();
	start_next_job(store);
	notify_inputs(store, NULL);
}

static void start_job(struct store *store, struct workers *workers, struct job job)
{
	store->busy = true;
	store->job = job;
	workers_add(workers, &store->job);
}

/* Starts a compaction or a write, if one is due. It calls no input's notify(). */
static void start_next_job(struct store *store)
{
	struct collector_input *input;

	if (store->busy)
		return;
	if (folder.compacting == store) {
		start_job(store, folder.compactor, (struct job){ compact, compaction_done, store });
		return;
	}
	/* Only a compaction can tell whether a file this large may grow. */
	if (!store->due || (store->excess && store->journal.size > 2 * folder.max_size))
		return;

	store->due = false;
	store->batch = store->gathered;
	store->gathered = (struct buffer){};
	store->problem = NULL;
	if (store->compacted >= folder.max_size)
		store->problem = "it has reached the collector's --max-size; move it away";
	LIST_FOREACH(input, &store->inputs, link)
		input->writing = input->added;
	start_job(store, folder.writers, (struct job){ write_batch, batch_done, store });
}

void store_add(struct store *store, const struct record *record)
{
	size_t before = store->gathered.size;

	frame_write(&store->gathered, record, PROFBUF_BINARY);
	folder.buffered += store->gathered.size - before;
}

void store_flush(struct store *store)
{
	struct collector_input *input;

	store->due |= store->gathered.size > 0;
	LIST_FOREACH(input, &store->inputs, link)
		store->due |= input->added > input->writing;
	start_next_job(store);
}

bool store_is_full(const struct store *store)
{
	return store->gathered.size >= (folder.buffered < MAX_BUFFERED ? MAX_BATCH : MIN_BATCH);
}

static bool is_idle(const struct store *store)
{
	return !store->busy && !store->gathered.size && !store->excess;
}

static bool is_unused(const struct store *store)
{
	return is_idle(store) && LIST_EMPTY(&store->inputs);
}

static struct store *find_store(const char *name)
{
	AUTO_FREE char *file = xasprintf("%s.pbuf", name);
	struct store *store;

	LIST_FOREACH(store, &folder.stores, link)
		if (streq(store->journal.name, file))
			return store;
	store = xcalloc(1, sizeof(*store));
	store->journal = (struct journal){ .folder = folder.fd, .name = xstrdup(file) };
	LIST_INSERT_HEAD(&folder.stores, store, link);
	return store;
}

/* While no sender is attached, the user may move or change the file, so look at it again. */
static void reexamine(struct store *store)
{
	struct stat status;

	store->journal.inode = 0;
	store->journal.size = 0;
	store->compacted = 0;
	if (fstatat(folder.fd, store->journal.name, &status, AT_SYMLINK_NOFOLLOW) ||
	    (uint64_t)status.st_size < folder.max_size)
		return;
	store->journal.size = status.st_size;
	update_excess(store);
}

bool store_attach(struct collector_input *input, const char *name)
{
	input->store = find_store(name);
	if (is_unused(input->store))
		reexamine(input->store);
	LIST_INSERT_HEAD(&input->store->inputs, input, link);
	return LIST_NEXT(input, link);
}

void store_detach(struct collector_input *input)
{
	if (input->store)
		LIST_REMOVE(input, link);
	input->store = NULL;
}

struct resume_point *store_resume_point(const struct store *store)
{
	size_t index = set_intern(&folder.resumable, span_of(store->journal.name))->index;

	if (index == folder.resume_points.count)
		*append(folder.resume_points) = xcalloc(1, sizeof(struct resume_point));
	return folder.resume_points.items[index];
}

/* Flushes every store, and frees the unused. Returns whether there is nothing to wait for. */
static bool flush_all(void)
{
	bool idle = true;

	for (struct store *store = LIST_FIRST(&folder.stores), *next; store; store = next) {
		next = LIST_NEXT(store, link);
		store_flush(store);
		idle &= is_idle(store);
		if (is_unused(store)) {
			LIST_REMOVE(store, link);
			free(store->journal.name);
			free(store);
		}
	}
	return idle;
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
	timer_set(folder.tick, FLUSH_PERIOD);
	flush_all();
}

void stores_open(const struct collector_settings *settings)
{
	folder.path = settings->folder;
	folder.max_size = settings->max_mib << 20;
	folder.fd = open_folder(folder.path);
	if (folder.fd < 0)
		die("cannot open the folder %s: %s", folder.path, strerror(-folder.fd));
	if (flock(folder.fd, LOCK_EX | LOCK_NB))
		die("cannot lock %s: %s", folder.path,
		    errno == EWOULDBLOCK ? "another collector uses it; choose another folder" :
					   strerror(errno));
	if (faccessat(folder.fd, ".", W_OK, 0))
		die("cannot write in %s: %s", folder.path, strerror(errno));
	unlinkat(folder.fd, JOURNAL_DRAFT, 0);

	folder.writers = workers_start(WRITERS);
	folder.compactor = workers_start(1);
	folder.tick = timer_new(on_tick, NULL);
	timer_set(folder.tick, FLUSH_PERIOD);
}

bool stores_sync(void)
{
	while (!flush_all())
		event_base_loop(main_loop, EVLOOP_ONCE);
	return !folder.failed;
}
