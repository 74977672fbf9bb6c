// SPDX-License-Identifier: GPL-2.0
/*
 * A series is the calls of one function by one actor: their sums, and a histogram of their times.
 * Each image has a tree of them. The histogram gets its memory one octave at a time.
 */
#include "durations/durations.h"

#define OCTAVES (PROFBUF_TIME_BITS - ilog2(PROFBUF_OCTAVE) + 1)

/* Past this, the tasks that have no series of a function yet share one. */
#define MAX_BYTES_FOR_NAMES SZ_32M

/* The difference is the open interval. */
struct value {
	u64 now;
	u64 marked;
};

struct octave {
	struct value calls[PROFBUF_OCTAVE];
};

/* In the order of the record's fields. */
enum sum {
	TOTAL,
	SELF,
	TOTAL_WAITED,
	SELF_WAITED,
	SUMS
};

/* Compared word by word, in this order. */
union series_key {
	struct {
		u32 method;
		u32 section;
		u32 offset;
		u32 actor;
	};
	u32 words[4];
};

struct series {
	struct rb_node node;
	union series_key key;
	struct value sums[SUMS];
	struct octave *octaves[OCTAVES];
};

#define to_series(entry) rb_entry_safe(entry, struct series, node)

#define for_each_series(series, tree)                                   \
	for (struct series *series = to_series(rb_first(tree)); series; \
	     series = to_series(rb_next(&series->node)))

/* The bucket of that number, or the first one after it that has memory. */
static u32 next_bucket(const struct series *series, u32 bucket)
{
	while (bucket < OCTAVES * PROFBUF_OCTAVE && !series->octaves[bucket / PROFBUF_OCTAVE])
		bucket += PROFBUF_OCTAVE;
	return bucket;
}

#define for_each_bucket(bucket, series)                                              \
	for (u32 bucket = next_bucket(series, 0); bucket < OCTAVES * PROFBUF_OCTAVE; \
	     bucket = next_bucket(series, bucket + 1))

static struct value *calls_in(const struct series *series, u32 bucket)
{
	return &series->octaves[bucket / PROFBUF_OCTAVE]->calls[bucket % PROFBUF_OCTAVE];
}

static struct head {
	u32 flags;
	u32 cost;
} heads[PROFBUF_METHODS];

/* Of the series in all images. */
static size_t bytes;

void profbuf_durations_set_head(enum profbuf_method method, u32 flags, u32 cost)
{
	heads[method] = (struct head){ flags, cost };
}

static void *alloc_counted(size_t size)
{
	void *memory = profbuf_alloc(size);

	bytes += memory ? size : 0;
	return memory;
}

static int compare_key(const void *wanted, const struct rb_node *node)
{
	const union series_key *a = wanted, *b = &rb_entry(node, struct series, node)->key;
	size_t i = 0;

	while (i < ARRAY_SIZE(a->words) - 1 && a->words[i] == b->words[i])
		i++;
	return (a->words[i] > b->words[i]) - (a->words[i] < b->words[i]);
}

static bool series_less(struct rb_node *a, const struct rb_node *b)
{
	return compare_key(&rb_entry(a, struct series, node)->key, b) < 0;
}

static struct series *get_series(struct rb_root *tree, union series_key key)
{
	struct series *series = to_series(rb_find(&key, tree, compare_key));

	if (!series && key.actor >= PROFBUF_CONTEXTS && bytes > MAX_BYTES_FOR_NAMES) {
		key.actor = PROFBUF_CONTEXT_TASK;
		series = to_series(rb_find(&key, tree, compare_key));
	}
	if (series)
		return series;
	series = alloc_counted(sizeof(*series));
	if (series) {
		series->key = key;
		rb_add(&series->node, tree, series_less);
	}
	return series;
}

/* Adds a slot of the tables, whose function is at @where. */
int profbuf_series_add(struct rb_root *tree, const struct profbuf_location *where,
		       const struct profbuf_timed_arc *arc)
{
	const union profbuf_duration_key slot = { .word = arc->slot.from };
	const union series_key key = { { slot.method, where->section, where->offset, slot.actor } };
	struct series *series = get_series(tree, key);
	struct octave **octave;

	if (!series)
		return -ENOMEM;
	if (slot.bucket == PROFBUF_BUCKET_WAITED) {
		series->sums[TOTAL_WAITED].now += arc->total;
		series->sums[SELF_WAITED].now += arc->self;
		return 0;
	}
	octave = &series->octaves[slot.bucket / PROFBUF_OCTAVE];
	*octave = *octave ?: alloc_counted(sizeof(**octave));
	if (!*octave)
		return -ENOMEM;
	calls_in(series, slot.bucket)->now += arc->slot.count;
	series->sums[TOTAL].now += arc->total;
	series->sums[SELF].now += arc->self;
	if (series->key.actor == PROFBUF_CONTEXT_TASK)
		profbuf.losses[PROFBUF_LOSS_TASK_NAMES] += arc->slot.count;
	return 0;
}

static u64 value_in(const struct value *value, u32 interval)
{
	return value->now - (interval ? value->marked : 0);
}

static bool has_values(const struct series *series, u32 interval)
{
	for (enum sum sum = 0; sum < SUMS; sum++) {
		if (value_in(&series->sums[sum], interval))
			return true;
	}
	for_each_bucket(bucket, series) {
		if (value_in(calls_in(series, bucket), interval))
			return true;
	}
	return false;
}

static void put_series(struct profbuf_encoder *enc, const struct series *series, u32 interval)
{
	u32 previous = 0;

	profbuf_put_address(enc, series->key.section, series->key.offset);
	profbuf_actor_encode(enc, series->key.actor);
	for (enum sum sum = 0; sum < SUMS; sum++)
		profbuf_put_uint(enc, value_in(&series->sums[sum], interval));
	for_each_bucket(bucket, series) {
		u64 calls = value_in(calls_in(series, bucket), interval);

		if (!calls)
			continue;
		profbuf_put_uint(enc, calls);
		profbuf_put_uint(enc, bucket - previous);
		previous = bucket;
	}
	profbuf_put_uint(enc, 0);
}

static u32 part_of(const struct series *series)
{
	const union series_key *key = &series->key;

	return profbuf_part_of(key->section, key->offset) * PROFBUF_METHODS + key->method;
}

/* The order of the keys puts the series of one record next to each other. */
void profbuf_series_encode(struct rb_root *tree, struct profbuf_image *image,
			   struct profbuf_encoder *enc, u32 interval)
{
	const struct series *last = NULL;

	for_each_series(series, tree) {
		if (!has_values(series, interval))
			continue;
		if (last && part_of(last) != part_of(series))
			profbuf_record_end(enc);
		if (!last || part_of(last) != part_of(series)) {
			profbuf_image_record(enc, image, PROFBUF_RECORD_LATENCY, interval,
					     part_of(series));
			profbuf_put_uint(enc, series->key.method);
			profbuf_put_uint(enc, heads[series->key.method].flags);
			profbuf_put_uint(enc, heads[series->key.method].cost);
		}
		put_series(enc, series, interval);
		last = series;
		profbuf_cond_resched();
	}
	if (last)
		profbuf_record_end(enc);
}

void profbuf_series_mark(struct rb_root *tree)
{
	for_each_series(series, tree) {
		for (enum sum sum = 0; sum < SUMS; sum++)
			series->sums[sum].marked = series->sums[sum].now;
		for_each_bucket(bucket, series)
			calls_in(series, bucket)->marked = calls_in(series, bucket)->now;
		profbuf_cond_resched();
	}
}

void profbuf_series_clear(struct rb_root *tree)
{
	struct series *series, *next;

	rbtree_postorder_for_each_entry_safe(series, next, tree, node) {
		for (int i = 0; i < OCTAVES; i++) {
			bytes -= series->octaves[i] ? sizeof(struct octave) : 0;
			kfree(series->octaves[i]);
		}
		bytes -= sizeof(*series);
		kfree(series);
	}
	*tree = RB_ROOT;
}
