/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture in memory, the reading of files and connections into one, and the judgement
 * of whether its recordings are whole.
 */
#ifndef PROFBUF_CAPTURE_H
#define PROFBUF_CAPTURE_H

#include "lib/capture/record.h"

/* capture.c */

/* About what a record takes beside its payload, with the index and the allocator's share. */
#define RECORD_MEMORY 192

/* The winning record for each key. It starts as all zeros. */
struct capture {
	struct records records;
	uint64_t bytes; /* of the payloads held */
	struct capture *proofs; /* superseded records that proofs.c keeps; may be NULL */
	uint64_t spool_at; /* the size at which spool.c begins; 0 keeps everything in memory */
	struct spool *spool;
	uint64_t arrivals; /* for the next new key */

	/* private: */
	struct record_block *blocks; /* the newest */
	ARRAY(struct index_entry) index; /* its length is a power of two */
	uint64_t seed;
};

enum capture_change {
	CAPTURE_NEW, /* the key was not there, or its contents changed */
	CAPTURE_SAME, /* the contents were there already; at most the snapshot number rose */
	CAPTURE_OLD, /* a later snapshot has superseded it */
	CAPTURE_CONFLICT, /* same key and snapshot, other contents */
};

/* Copies @record in if it wins. Pointers to payloads hold until the next change. */
enum capture_change capture_add(struct capture *capture, const struct record *record);

/* Makes a later capture_add() of @key quicker, in a capture too large for the CPU's cache. */
void capture_prefetch(const struct capture *capture, const struct key *key);

/* The winning record for @key, or NULL. */
const struct record *capture_find(const struct capture *capture, const struct key *key);

/* The same, for the key of @record with another type and interval. */
const struct record *capture_find_beside(const struct capture *capture, const struct record *record,
					 uint32_t type, uint32_t interval);

/* Puts the records in key order. */
void capture_sort(struct capture *capture);

/* These order the items of a struct records by recording, and by that and interval. */
int records_compare_recordings(const void *left, const void *right);
int records_compare_intervals(const void *left, const void *right);

/* In a sorted capture, which may be NULL, the records of one interval of one recording. */
struct records capture_interval(const struct capture *capture, uint64_t recording,
				uint32_t interval);

/* Appends a stream that reads back as the same capture. This reorders the records. */
void capture_write(struct capture *capture, struct buffer *stream, enum profbuf_form form);

void capture_free(struct capture *capture);

/* proofs.c: call this before @record is added to @capture. */
void proofs_note(struct capture *capture, const struct record *record);

/* Adds a record that proofs_note() had kept in another capture. */
void proofs_keep(struct capture *capture, const struct record *record);

/* @counts if its snapshot was consistent, else the last COUNTS with its key that was, or NULL. */
const struct record *proofs_find(const struct capture *capture, const struct record *counts);

/* Appends the superseded records on which proofs_find() depends. */
void proofs_write(const struct capture *capture, struct buffer *stream, enum profbuf_form form);

/* spool.c */

/* Bytes of the temporary file that hold whole records. */
struct spool_range {
	uint64_t start, size;
};

/* What loading does with a record that was written. */
enum spooled {
	SPOOLED_WINNER, /* adds it to the capture */
	SPOOLED_PROOF, /* adds it to the capture's proofs */
	SPOOLED_DELTA, /* adds it to a second capture */
	SPOOLED_FRAME, /* treats it as one that has just been read */
};

/*
 * Takes a record that has just been read. Once @capture has reached its @spool_at, the recordings
 * that it holds move to the file, if they are many or another begins. Their later records follow.
 */
void spool_take(struct capture *capture, const struct record *record);

/* The bytes in the file. With 0, all of @capture is in memory and the rest of this is not used. */
uint64_t spool_size(const struct capture *capture);

/* Calls @visit with a sorted capture of each recording in turn, by id. */
void spool_visit(struct capture *capture, void (*visit)(void *context, struct capture *recording),
		 void *context);

/* Writes @record at the end of the file, where @range must end unless it is empty. */
void spool_write(struct spool *spool, struct spool_range *range, enum spooled kind,
		 const struct record *record);

void spool_load(struct spool *spool, struct spool_range range, struct capture *capture,
		struct capture *deltas);
void spool_free(struct spool *spool);

/* recording_ids.c */

/* Where an input left a recording that has no id. Zeroed, there is none. */
struct resume_point {
	uint64_t alias;
	uint32_t snapshot;
};

/* Starts as all zeros. */
struct recording_ids {
	uint64_t alias; /* the made-up id of the anonymous recording in progress, or 0 */
	bool alias_ended; /* the next anonymous record starts another */

	/* private: */
	struct record previous; /* the last anonymous record, without its payload */
	struct set sealed; /* the intervals that its snapshot has sealed */
	struct set firmware_ids; /* the ids that firmware has sent */
	ARRAY(struct id_users) users; /* for each of those */
	bool shared; /* some id has had two */
	struct record target; /* the last such record, which comes before the one of its image */
	uint8_t target_payload[64];
};

/*
 * Sets the recording's id in @record. Returns NULL, or an earlier record that has turned out
 * to belong to that recording too.
 */
const struct record *recording_ids_assign(struct recording_ids *ids, struct record *record);

/* Goes on with that recording, if the first record of this input follows on from it. */
bool recording_ids_resume(struct recording_ids *ids, const struct record *first,
			  const struct resume_point *point);

/* About how many bytes it holds. */
size_t recording_ids_size(const struct recording_ids *ids);

void recording_ids_free(struct recording_ids *ids);

/* reader.c */

#define READER_BATCH 16

/* Where a file's frames begin and end in their recordings. Ids are as the target gave them. */
struct file_ends {
	uint64_t first_id, last_id;
	uint32_t first_snapshot, last_snapshot; /* 0 if it has no frame */
	bool starts_recording;
	bool cut; /* it ends within a frame */
};

struct reader {
	struct decoder decoder;
	struct capture *capture;
	struct recording_ids ids;
	uint64_t last_frame; /* the bytes that had been fed when the last frame or file ended */

	/* private: */
	struct file_ends ends, ends_before; /* of this file, and of the last that had frames */
	struct decoder start; /* a copy from the start of this file, for its counts */
	bool anonymous; /* this file has frames with no recording id */
	uint64_t anonymous_piece; /* the number of the piece that ended the last such frame */
	uint32_t anonymous_hash;
	bool mixed; /* two of them were in progress at once */

	/* Small records wait here, so that their misses of the cache overlap. */
	size_t waiting;
	struct record batch[READER_BATCH];
	uint8_t payloads[READER_BATCH][64];
};

void reader_init(struct reader *reader, struct capture *capture);
void reader_feed(struct reader *reader, const void *data, size_t size);

/* NULL, or why the input cannot be used and the way out. Ask after each block. */
const char *reader_refusal(const struct reader *reader);

/* Takes a last line that has no newline. */
void reader_pause(struct reader *reader);

/* Reports what the seals cannot show under the file's @name. Another file may follow. */
struct file_ends reader_end_file(struct reader *reader, const char *name);

/* Whether one file loses or doubles counts unless it is read right after another. */
bool file_needs(const struct file_ends *after, const struct file_ends *before);

/* Ends the input, and frees the reader's memory. */
void reader_end(struct reader *reader);

/* Does all that for one file that is in memory. */
void capture_read_bytes(struct capture *capture, struct span bytes, const char *name);

/* log_lines.c. This starts as all zeros but for @pass and @context. */
struct log_lines {
	void (*pass)(void *context, const void *data, size_t size);
	void *context;

	/* private: */
	struct buffer start; /* of a line that the last block did not end */
	bool overlong; /* that line is too long for either kind, and has been passed on so far */
	bool newline_due; /* unless the next line continues the last */
};

void log_lines_feed(struct log_lines *lines, const uint8_t *data, size_t size);

/* Passes on what it holds, as at the end of a file. More may follow. */
void log_lines_flush(struct log_lines *lines);

/* swo.c */

#define SWO_PORTS 32

/* This starts as all zeros but for @pass, which gets profbuf's whole lines, and @context. */
struct swo {
	void (*pass)(void *context, const void *data, size_t size);
	void *context;
	bool found; /* a line, so the input is raw SWO */

	/* private: */
	uint8_t header, left; /* of the packet in progress */
	uint8_t zeros; /* in a row */
	struct swo_port {
		uint8_t used;
		uint8_t line[PROFBUF_TEXT_LINE];
	} ports[SWO_PORTS];
};

void swo_feed(struct swo *swo, const uint8_t *data, size_t size);

/* log_files.c: "-" is standard input. Exits if a file cannot be read at all. */
void capture_read_files(struct capture *capture, struct words paths);

/* groups.c */

/* From best to worst. */
enum verdict {
	VERDICT_COMPLETE,
	VERDICT_PATCHED, /* earlier snapshots fill holes */
	VERDICT_UNFINISHED, /* an update has begun and not ended */
	VERDICT_LOST,
};

/* The records of one interval of one recording. Interval 0 has the totals and the images. */
struct group {
	uint32_t interval;
	struct records records; /* in key order; the array belongs to a capture */
	const struct record *sealed_by; /* NULL if it has no seal, and @seal is then zero */
	struct seal seal;
	uint32_t snapshot; /* of that seal, or 0 */
	struct spool_range stored; /* where its records are, if they are not in memory */
	bool own_snapshot; /* only the records with the seal's snapshot number belong */
	bool unclosed; /* a later interval has begun, but the seal is still that of a dump */
	bool cumulative; /* an interval of firmware whose marks keep the counts */
	bool follows_gap; /* it is cumulative, and the mark before it is not whole */
	bool chosen; /* a selection wants its values */
	enum verdict verdict;
};

NAMED_ARRAY(groups, struct group);

/*
 * Fills @groups from the sorted records of one recording, and judges them. Returns the worst
 * verdict, counting groups that are missing altogether. For @totals, damage that a later
 * snapshot makes up for does not count.
 */
enum verdict groups_judge(struct groups *groups, struct records records, bool totals);

/* Does that for every recording, only for the diagnostics. */
void capture_judge(struct capture *capture);

/* The first of @records that is a well-formed seal, or NULL. @seal is then zero. */
const struct record *seal_find(struct records records, struct seal *seal);

/* How many intervals the target has folded into the totals, and these groups lack. */
uint32_t groups_folded(struct groups groups);

/* Whether one of the group's records still counts. */
bool group_holds(const struct group *group, const struct record *record);

const char *verdict_name(enum verdict verdict);

#endif
