/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The collector, which stores what senders or a serial line deliver. Each input is decoded into
 * records. Those gather in the store of the sender's name, and a worker thread appends them to
 * that store's journal.
 */
#ifndef PROFBUF_NET_COLLECTOR_H
#define PROFBUF_NET_COLLECTOR_H

#include <sys/file.h>
#include <sys/queue.h>

#include "lib/net/net.h"

struct collector_settings {
	const char *folder;
	uint64_t max_mib; /* a capture that compacts to this size takes no more frames */

	/* For a network: */
	struct address address;
	SSL_CTX *tls; /* may be NULL */
	uint64_t timeout; /* seconds that a sender may take over a line or a frame */
	uint64_t max_senders;

	/* For a serial line: */
	const char *device;
	speed_t speed; /* B0 leaves it as it is */
	const char *name; /* of its capture */
};

/*
 * collector_listener.c and collector_serial.c: each runs until a signal or a hang-up, and returns
 * false if anything could not be stored. It exits with a message if it cannot start.
 */
bool collect_from_network(const struct collector_settings *settings);
bool collect_from_serial(const struct collector_settings *settings);

/* collector_connection.c: takes over @fd. The connection frees itself when it ends. */
void connection_open(const struct collector_settings *settings, int fd, const struct address *peer);

/* Stops reading from all of them. Acks go on while the event loop runs. */
void connections_finish(void);

/* collector_hello.c */

struct hello {
	const char *problem; /* why the sender is refused, or NULL */
	size_t size; /* of the hello line; 0 for a raw stream */
	char name[PROFBUF_MAX_PROTOCOL_LINE]; /* valid, unless there is a problem */
};

/* @start is at most PROFBUF_MAX_PROTOCOL_LINE bytes. Returns false if it takes more to tell. */
bool hello_parse(struct hello *hello, struct span start, const struct address *peer);

/* collector_console.c: @damaged means that at this byte, a frame has turned out to be none. */
void console_put(uint8_t byte, bool damaged);

/* The line has gone quiet, so what is held and looks like text may be a prompt. */
void console_pause(void);

/* collector_input.c */

/* A connection or a serial line. It starts as all zeros but for the first three fields. */
struct collector_input {
	const char *name; /* for messages */

	/*
	 * Called from the event loop after each write or compaction of the store. With a @problem,
	 * what lay past @stored is gone, and the input has been detached.
	 */
	void (*notify)(void *context, const char *problem);
	void *context;

	struct decoder decoder;
	struct store *store; /* NULL unless attached */

	/* Offsets in the input's own bytes, before which every frame is... */
	uint64_t added; /* ...in the store */
	uint64_t writing; /* ...on disk, or in the batch that is being written */
	uint64_t stored; /* ...on disk */

	/* private: */
	LIST_ENTRY(collector_input) link; /* in its store */
	struct recording_ids ids;
	struct resume_point *resume; /* NULL until a record has come with no recording id */
	bool sealed; /* the last record was a seal */
};

/* For an attached input. Returns NULL, or why it cannot go on. */
const char *input_feed(struct collector_input *input, const void *data, size_t size);

/*
 * Frees the input's memory, and flushes its store if it still has one. An unfinished frame
 * is dropped, and is never acknowledged.
 */
void input_end(struct collector_input *input);

/* Prints how many frames it had, after its name and @verb. */
void input_summarize(const struct collector_input *input, const char *verb);

/* collector_store.c: makes and locks the folder, or exits with a message. */
void stores_open(const struct collector_settings *settings);

/* Runs the event loop until all that was added is on disk. Returns false if any ever failed. */
bool stores_sync(void);

/* @name must be valid. Returns whether its store has other inputs. */
bool store_attach(struct collector_input *input, const char *name);

/* What the input added is still written. Does nothing unless it is attached. */
void store_detach(struct collector_input *input);

/* Where the last input under the store's name left off. It outlives the store. */
struct resume_point *store_resume_point(const struct store *store);

void store_add(struct store *store, const struct record *record);

/* Writes as soon as it can. Otherwise frames wait for up to a second. */
void store_flush(struct store *store);

/* If so, inputs should flush and then add nothing until they are notified. */
bool store_is_full(const struct store *store);

/* collector_journal.c: these wait for the disk. They return NULL, or why they failed. */

/* The new file during a compaction. A folder has room for one at a time. */
#define JOURNAL_DRAFT ".compacting"

struct journal {
	int folder;
	char *name;
	uint64_t size;
	ino_t inode; /* 0 until the first append; shows if another program replaces the file */
};

/*
 * Returns when @frames are on disk, and leaves none of them if it fails. The first
 * append makes the file, or removes the cut frame that a crash left at its end.
 */
const char *journal_append(struct journal *journal, const struct buffer *frames);

/* Replaces the file, whole or not at all, by one that has no superseded record. */
const char *journal_compact(struct journal *journal);

/* collector_workers.c: whatever @work touches belongs to its thread until @done is called. */
struct job {
	void (*work)(void *context); /* on a worker */
	void (*done)(void *context); /* afterwards, in the event loop */
	void *context;
	STAILQ_ENTRY(job) link;
};

/* The threads last until the program exits. */
struct workers *workers_start(unsigned int count);

/* Jobs start in the order in which they were added. */
void workers_add(struct workers *workers, struct job *job);

#endif
