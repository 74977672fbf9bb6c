// SPDX-License-Identifier: GPL-2.0
/*
 * Works out what each recording has gained since the last export. Within a recording a record only
 * grows, whatever is reloaded, folded or compacted, and a reset or a boot starts a new recording.
 * So it is enough to subtract the record that has the same key in the state.
 */
#include "lib/select/increment.h"

/* The type of the one record that only a state has. */
#define RECORD_PROGRESS 0

/* How many recordings keep their figures in the state after they have left the input. */
#define ABSENT_RECORDINGS 8

/* How far one recording has been exported. */
struct progress {
	uint64_t recording;
	uint64_t flags;
	uint64_t snapshot; /* the newest that has been taken */
	uint64_t time; /* of that snapshot, by the target's clock; may be 0 */
	uint64_t seen; /* when an export last had it as input, by this machine's clock */
};

enum {
	PROGRESS_WAITED = 0x1, /* an export has already waited for its unfinished update */
	PROGRESS_FORGOTTEN = 0x2, /* its figures have been dropped from the state */
};

struct finder {
	struct increment *increment;
	uint64_t last_time, last_seen; /* the greatest in the state */
	uint64_t end; /* of the change's span */
	bool anonymous;
};

static struct progress read_progress(const struct capture *state, uint64_t recording)
{
	const struct key key = { recording, .type = RECORD_PROGRESS };
	const struct record *record = capture_find(state, &key);
	struct cursor cursor = cursor_of(record ? record->payload : (struct span){});
	struct progress progress = { recording };

	progress.flags = cursor_uint(&cursor);
	progress.snapshot = cursor_uint(&cursor);
	progress.time = cursor_uint(&cursor);
	progress.seen = cursor_uint(&cursor);
	return progress;
}

static void add_record(struct capture *capture, struct key key, const struct buffer *payload)
{
	capture_add(capture,
		    &(struct record){ .key = key, .payload = buffer_span(payload), .snapshot = 1 });
}

static void write_progress(struct capture *state, const struct progress *progress)
{
	AUTO_FREE struct buffer payload = {};

	buffer_uint(&payload, progress->flags);
	buffer_uint(&payload, progress->snapshot);
	buffer_uint(&payload, progress->time);
	buffer_uint(&payload, progress->seen);
	add_record(state, (struct key){ progress->recording, .type = RECORD_PROGRESS }, &payload);
}

static bool has_figures(const struct record *record)
{
	uint32_t type = record_plain_type(record);

	return type == PROFBUF_RECORD_ARCS || type == PROFBUF_RECORD_SAMPLES ||
	       type == PROFBUF_RECORD_STACKS || type == PROFBUF_RECORD_TIMES ||
	       type == PROFBUF_RECORD_SCOPE || type == PROFBUF_RECORD_LATENCY ||
	       type == PROFBUF_RECORD_SAMPLE_RATE || type == PROFBUF_RECORD_LOSSES;
}

/* Figures whose image has not arrived could not be exported, so they wait for it. */
static bool has_image(const struct capture *input, const struct key *key)
{
	return !key->image ||
	       capture_find(input,
			    &(struct key){ key->recording, 0, PROFBUF_RECORD_IMAGE, key->image });
}

/* The records of a cumulative series get one key, so that the newest of them wins. */
static void find_totals(struct capture *totals, const struct capture *input, struct records records)
{
	for_each_value(record, records) {
		struct record total = *record;

		if (!has_figures(record) || record->flags & PROFBUF_HEAD_DETAIL ||
		    !has_image(input, &record->key))
			continue;
		total.key.type = record_plain_type(record);
		total.key.interval = record_is_cumulative(record) ? 1 : record->key.interval;
		total.flags = 0;
		capture_add(totals, &total);
	}
}

/* Adds @later less @earlier to the change, under any part that is still free. */
static bool add_difference(struct increment *increment, const struct record *later,
			   const struct record *earlier)
{
	struct subtraction job = { later, earlier };
	struct key key = later->key;
	bool good = subtract(&job);

	key.interval = 0;
	key.part = increment->gained.records.count;
	if (good)
		add_record(&increment->gained, key, &job.payload);
	else
		diag_error("recording %016" PRIx64
			   ": a record of type %u is malformed or past the limits, and is left out",
			   key.recording, key.type);
	buffer_free(&job.payload);
	return good;
}

/* A record with nothing new still goes in, with no figures, so that --task can match it. */
static void take_figures(struct increment *increment, const struct capture *totals,
			 const struct progress *progress, bool wait)
{
	for_each_value(record, totals->records) {
		const struct record *earlier = capture_find(&increment->before, &record->key);
		bool is_new = !wait && (!earlier || record->snapshot > earlier->snapshot);

		if (progress->flags & PROGRESS_FORGOTTEN)
			earlier = record;
		if (add_difference(increment, record, is_new ? earlier : record) && is_new)
			capture_add(&increment->after, record);
	}
}

static void take_descriptions(struct increment *increment, struct records records)
{
	for_each_value(record, records) {
		struct record copy = *record;
		uint32_t type = record->key.type;

		copy.hash = 0; /* for the seal */
		if (!record->key.interval &&
		    (type == PROFBUF_RECORD_TARGET || type == PROFBUF_RECORD_IMAGE ||
		     type == PROFBUF_RECORD_SYMBOLS))
			capture_add(&increment->gained, &copy);
	}
}

static void seal_gains(struct increment *increment, uint64_t recording, size_t records)
{
	AUTO_FREE struct buffer payload = {};

	buffer_uint(&payload, 0); /* flags */
	buffer_uint(&payload, records);
	buffer_number(&payload, 0, sizeof(uint32_t)); /* digest */
	buffer_uint(&payload, 0); /* time */
	buffer_uint(&payload, 1); /* the range of intervals is empty */
	buffer_uint(&payload, 0);
	buffer_bytes(&payload, span_of("")); /* label */
	add_record(&increment->gained, (struct key){ recording, .type = PROFBUF_RECORD_SEAL },
		   &payload);
}

/*
 * The stream does not say when a recording began. That was no sooner than its first load of an
 * image, nor than the last that was seen of the recording before it.
 */
static uint64_t guess_start(const struct finder *finder, struct records records, uint64_t end)
{
	uint64_t first_load = 0;

	for_each_value(record, records) {
		struct image image;

		if (image_parse(record, &image) && image.time)
			first_load = MIN(first_load ?: UINT64_MAX, image.time);
	}
	return MAX(first_load, finder->last_time < end ? finder->last_time : 0);
}

/* @latest is how far the input goes, and @progress how far it had been exported. */
static void extend_span(struct finder *finder, struct records records,
			const struct progress *progress, const struct progress *latest)
{
	uint64_t start = progress->time ?: guess_start(finder, records, latest->time);
	struct time_span *span = &finder->increment->span;

	if (!latest->time)
		return;
	/* The target's clock may have been set back. */
	if (!start || start > latest->time)
		start = latest->time;
	span->start = MIN(span->start ?: start, start);
	finder->end = MAX(finder->end, latest->time);
	span->duration = finder->end - span->start;
}

/*
 * Judges the recording, and says how far it goes. A collector may be halfway through an update, in
 * which a sample has come by its address and not yet by its stack. It would be exported twice, so
 * one export waits for the rest. The next does not, because the target may have crashed.
 */
static struct progress judge(struct records records, uint64_t now)
{
	struct progress latest = { records.items[0]->key.recording, .seen = now };
	AUTO_FREE struct groups groups = {};
	enum verdict verdict = groups_judge(&groups, records, true);
	uint32_t sealed = 0;

	for_each_value(record, records)
		latest.snapshot = MAX(latest.snapshot, record->snapshot);
	for_each(group, groups) {
		/* Linux's closed intervals have the times of their marks, and its totals come first. */
		if (group->snapshot > sealed)
			latest.time = group->seal.time;
		sealed = MAX(sealed, group->snapshot);
	}
	if (verdict >= VERDICT_UNFINISHED && !(groups.items->seal.flags & PROFBUF_SEAL_PERIODIC))
		latest.flags = PROGRESS_WAITED;
	return latest;
}

static void add_recording(struct finder *finder, const struct capture *input,
			  struct records records)
{
	struct increment *increment = finder->increment;
	struct diagnostics others = diagnostics_begin();
	struct progress latest = judge(records, increment->now);
	struct progress progress = read_progress(&increment->before, latest.recording);
	bool wait = latest.flags & PROGRESS_WAITED && !progress.flags;
	bool advanced = !wait && latest.snapshot > progress.snapshot;
	size_t first = increment->gained.records.count;
	CLEANUP(capture_free) struct capture totals = {};

	/* The damage in an old recording has been reported before. */
	diagnostics_end(others, advanced ? "" : NULL);
	if (wait)
		diag_note("recording %016" PRIx64
			  " is not whole yet, so its change is left for the next export",
			  latest.recording);
	if (advanced && progress.flags & PROGRESS_FORGOTTEN)
		diag_error(
			"recording %016" PRIx64
			" was missing from earlier exports, so what it gained meanwhile is left out; give each target a state of its own",
			latest.recording);
	finder->anonymous |= records.items[0]->anonymous;

	find_totals(&totals, input, records);
	take_figures(increment, &totals, &progress, wait);
	take_descriptions(increment, records);
	seal_gains(increment, latest.recording, increment->gained.records.count - first);
	/* An old copy holds less than was exported, so it cannot stand in for what was dropped. */
	if (latest.snapshot < progress.snapshot)
		latest.flags |= progress.flags & PROGRESS_FORGOTTEN;
	if (advanced) {
		extend_span(finder, records, &progress, &latest);
	} else {
		latest.snapshot = progress.snapshot;
		latest.time = progress.time;
	}
	write_progress(&increment->after, &latest);
}

static void add_recordings(void *context, struct capture *input)
{
	for_each_run(first, end, input->records, records_compare_recordings)
		add_recording(context, input, (struct records){ first, end - first });
}

static int latest_first(const void *left, const void *right)
{
	const struct progress *a = left, *b = right;

	return cmp_int(b->seen, a->seen) ?: cmp_int(a->recording, b->recording);
}

/* A recording that has left the input may come back, and must not be exported again then. */
static void keep_the_rest(struct increment *increment)
{
	AUTO_FREE ARRAY(struct progress) absent = {};

	for_each_value(record, increment->before.records)
		if (record->key.type == RECORD_PROGRESS &&
		    !capture_find(&increment->after, &record->key))
			*append(absent) = read_progress(&increment->before, record->key.recording);
	array_sort(absent, latest_first);
	for_each(progress, absent) {
		if (progress - absent.items >= ABSENT_RECORDINGS)
			progress->flags |= PROGRESS_FORGOTTEN;
		write_progress(&increment->after, progress);
	}
	for_each_value(record, increment->before.records)
		if (!capture_find(&increment->after, &record->key) &&
		    !(read_progress(&increment->after, record->key.recording).flags &
		      PROGRESS_FORGOTTEN))
			capture_add(&increment->after, record);
}

bool increment_find(struct increment *increment, struct capture *input)
{
	struct finder finder = { increment };

	for_each_value(record, increment->before.records) {
		struct progress progress = read_progress(&increment->before, record->key.recording);

		finder.last_time = MAX(finder.last_time, progress.time);
		finder.last_seen = MAX(finder.last_seen, progress.seen);
	}
	if (spool_size(input)) {
		spool_visit(input, add_recordings, &finder);
	} else {
		capture_sort(input);
		add_recordings(&finder, input);
	}
	keep_the_rest(increment);

	/* With nothing new, or a target that does not know the date, this machine's clock serves. */
	if (!increment->span.start && finder.last_seen && finder.last_seen < increment->now)
		increment->span =
			(struct time_span){ finder.last_seen, increment->now - finder.last_seen };
	if (finder.anonymous)
		diag_error(
			"a recording has no id, so it cannot be told from those that were exported before; give the firmware a recording id, or read it through 'profbuf collect'");
	return !finder.anonymous;
}
