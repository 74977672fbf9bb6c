// SPDX-License-Identifier: GPL-2.0
/*
 * The stacks of a recording, once their addresses have become offsets. Each keeps its totals and
 * their values at the last mark. They share one block of memory, and as that fills up, new stacks
 * are kept in less and less detail.
 */
#include <linux/hash.h>

#include "stacks/stacks.h"

/* An image has so many records for each measure. An update resends only those that changed. */
#define PART_BITS 8
#define EMPTY_PART (PROFBUF_MEASURES << PART_BITS)

/* A stack's part follows from this many of its outermost frames, or from all that are not chosen. */
#define PART_FRAMES 4

/* Stacks that share a part also share most frames, so with this a record fits in the stream. */
#define MAX_STACK_BYTES SZ_64M

#define BUCKET_BITS 15

static unsigned int stack_bytes = SZ_8M;
module_param(stack_bytes, uint, 0444);
MODULE_PARM_DESC(stack_bytes, "Memory for the stacks of samples and waits; less keeps less detail");

enum detail {
	/* Addresses in the chosen images, and functions elsewhere. */
	ADDRESSES,
	FUNCTIONS,
	/* From here on there is no name, since each name has a copy of every stack that it ran. */
	ANY_TASK,
	/* The functions of the chosen images, and those that they call themselves. */
	CHOSEN_FUNCTIONS,
	/* The innermost function in a chosen image, with no callers. */
	ONE_FUNCTION,
	NR_DETAILS
};

/* A new stack can have each detail until this many sixteenths of the memory are used. */
static const u8 sixteenths[NR_DETAILS] = { 6, 11, 13, 15, 16 };

/*
 * A key is these words, and then the frames from the outermost in. Keys are sorted word by word, so
 * the stacks of one record are next to each other, and so are those that share callers.
 */
enum {
	KEY_PART,
	KEY_CONTEXT,
	KEY_TASK,
	KEY_FRAMES = KEY_TASK + PROFBUF_TASK_NAME_SIZE / sizeof(u64),
	KEY_SIZE = KEY_FRAMES + PROFBUF_MAX_FRAMES
};

struct stack {
	struct rb_node node;
	struct amount {
		u64 count;
		u64 value;
	} now, marked;
	/* The next in its bucket. */
	struct stack *next;
	u32 hash;
	unsigned int length;
	u64 key[];
};

/* A stack that is being added. */
struct arrival {
	enum profbuf_measure measure;
	u32 flag;
	enum profbuf_context context;
	char task[PROFBUF_TASK_NAME_SIZE];
	int depth;
	struct profbuf_place places[PROFBUF_MAX_FRAMES];
	/* The places of its outermost and innermost chosen frames. */
	int outermost, innermost;
	u32 hash;
	unsigned int length;
	u64 key[KEY_SIZE];
};

#define to_stack(entry) rb_entry_safe(entry, struct stack, node)

#define for_each_stack(stack, image)                                                     \
	for (struct stack *stack = to_stack(rb_first(&stacks_of(image)->stacks)); stack; \
	     stack = to_stack(rb_next(&stack->node)))

static void *memory;
/* The trees keep the stacks in order, and these find one that is known much faster. */
static struct stack **buckets;
static size_t used;
static bool has_samples;

static struct profbuf_image_stacks *stacks_of(const struct profbuf_image *image)
{
	return profbuf_image_data(image, &profbuf_stacks_kind);
}

int profbuf_store_prepare(void)
{
	stack_bytes = clamp_t(unsigned int, stack_bytes, SZ_1K, MAX_STACK_BYTES);
	if (!memory)
		memory = kvmalloc(stack_bytes, GFP_KERNEL | __GFP_NOWARN);
	if (!buckets)
		buckets = kvcalloc(1 << BUCKET_BITS, sizeof(*buckets), GFP_KERNEL | __GFP_NOWARN);
	return memory && buckets ? 0 : -ENOMEM;
}

void profbuf_store_free(void)
{
	kvfree(buckets);
	kvfree(memory);
}

bool profbuf_store_has_samples(void)
{
	return has_samples;
}

static bool is_chosen(const struct arrival *new, int index)
{
	return new->places[index].chosen &new->flag;
}

/* Returns false if there is no chosen frame, because its module has gone meanwhile. */
static bool find_chosen(struct arrival *new)
{
	struct profbuf_image *image = NULL;

	for (int i = 0; i < new->depth; i++) {
		if (!is_chosen(new, i))
			continue;
		new->outermost = i;
		if (new->places[i].image == image)
			continue;
		if (!image)
			new->innermost = i;
		image = new->places[i].image;
		stacks_of(image)->seen = true;
		stacks_of(image)->seen_since_mark = true;
	}
	return image;
}

static void put_frame(struct profbuf_encoder *enc, u64 word)
{
	profbuf_put_caller(enc, upper_32_bits(word) / PROFBUF_NR_SECTIONS,
			   upper_32_bits(word) % PROFBUF_NR_SECTIONS, lower_32_bits(word));
}

static bool keeps_frame(const struct arrival *new, int index, enum detail detail)
{
	if (detail == ONE_FUNCTION)
		return index == new->innermost;
	return detail < CHOSEN_FUNCTIONS || is_chosen(new, index) ||
	       (index < new->outermost &&is_chosen(new, index + 1));
}

static void make_key(struct arrival *new, enum detail detail)
{
	unsigned int callers = detail < CHOSEN_FUNCTIONS ? new->depth - 1 - new->outermost : 0;
	u64 *key = new->key, *next = key + KEY_FRAMES, hash = 0;

	key[KEY_CONTEXT] = new->context;
	memset(key + KEY_TASK, 0, sizeof(new->task));
	if (detail < ANY_TASK)
		memcpy(key + KEY_TASK, new->task, sizeof(new->task));
	if (detail == ONE_FUNCTION)
		*next++ = 0;
	for (int i = new->depth - 1; i >= 0; i--) {
		if (detail == ADDRESSES && is_chosen(new, i))
			*next++ = new->places[i].address;
		else if (keeps_frame(new, i, detail))
			*next++ = new->places[i].function;
	}
	new->length = next - key;

	callers = min(KEY_FRAMES + max_t(unsigned int, callers, PART_FRAMES), new->length - 1);
	for (unsigned int i = KEY_CONTEXT; i < callers; i++)
		hash = (hash + key[i]) * GOLDEN_RATIO_64;
	key[KEY_PART] = (hash >> (64 - PART_BITS)) * PROFBUF_MEASURES + new->measure;
	for (unsigned int i = callers; i < new->length; i++)
		hash = (hash + key[i]) * GOLDEN_RATIO_64;
	new->hash = upper_32_bits(hash) + new->measure;
}

/* The number of words with which both keys begin. It is known to be at least @common. */
static unsigned int common_words(const struct stack *stack, const u64 *key, unsigned int length,
				 unsigned int common)
{
	length = min(length, stack->length);
	while (common < length && stack->key[common] == key[common])
		common++;
	return common;
}

/* The tree has no stack with the same key. */
static void insert_in_order(struct rb_root *root, struct stack *new)
{
	struct rb_node **link = &root->rb_node, *parent = NULL;
	/* What the key shares with the nearest stack on each side, it shares with all between. */
	unsigned int below = 0, above = 0;

	while (*link) {
		const struct stack *stack = to_stack(*link);
		unsigned int common = common_words(stack, new->key, new->length, min(below, above));

		parent = *link;
		if (common == new->length ||
		    (common < stack->length && new->key[common] < stack->key[common])) {
			link = &parent->rb_left;
			above = common;
		} else {
			link = &parent->rb_right;
			below = common;
		}
	}
	rb_link_node(&new->node, parent, link);
	rb_insert_color(&new->node, root);
}

/* Returns NULL if the key is new, and would take the memory in use past @limit. */
static struct stack *get_stack(const struct arrival *new, struct profbuf_image *owner, size_t limit)
{
	struct stack **bucket = &buckets[hash_32(new->hash, BUCKET_BITS)], *stack;
	size_t size = sizeof(*stack) + new->length * sizeof(*new->key);

	for (stack = *bucket; stack; stack = stack->next) {
		if (stack->hash == new->hash &&
		    stack->length == new->length &&common_words(stack, new->key, new->length, 0) ==
			    new->length)
			return stack;
	}

	if (used + size > limit)
		return NULL;
	stack = memory + used;
	used += size;
	*stack = (struct stack){ .next = *bucket, .hash = new->hash, .length = new->length };
	memcpy(stack->key, new->key, new->length * sizeof(*new->key));
	*bucket = stack;
	insert_in_order(&stacks_of(owner)->stacks, stack);
	return stack;
}

/* This is only called to empty a table, so a panic knows when the trees are changing. */
void profbuf_store_add(const struct profbuf_backtrace *trace, enum profbuf_measure measure,
		       u64 count, u64 value)
{
	static struct arrival new; /* too large for the stack */
	bool sampled = measure == PROFBUF_MEASURE_SAMPLED;

	new.measure = measure;
	new.flag = sampled ? PROFBUF_SAMPLES : PROFBUF_WAITS;
	new.context = trace->context;
	new.depth = profbuf_places_find(new.places, &trace->frames);
	if (new.depth >= 0 && !find_chosen(&new))
		return;
	memcpy(new.task, trace->task, sizeof(new.task));

	for (enum detail detail = ADDRESSES; new.depth > 0 && detail < NR_DETAILS; detail++) {
		int owner = detail == ONE_FUNCTION ? new.innermost : new.outermost;
		struct stack *stack;

		make_key(&new, detail);
		stack = get_stack(&new, new.places[owner].image,
				  stack_bytes / 16 * sixteenths[detail]);
		if (!stack)
			continue;
		stack->now.count += count;
		stack->now.value += value;
		has_samples |= sampled;
		if (detail != ADDRESSES)
			profbuf.losses[PROFBUF_LOSS_STACKS_COARSE] += count;
		return;
	}
	/* A wait that is still going on brings time, and no count. */
	profbuf.losses[PROFBUF_LOSS_STACKS] += count ?: 1;
}

void profbuf_store_mark(struct profbuf_image *image)
{
	for_each_stack(stack, image)
		stack->marked = stack->now;
	stacks_of(image)->seen_since_mark = false;
}

/* This also gives up the memory of the other images, which are cleared before any stack is added. */
void profbuf_store_clear(struct profbuf_image *image)
{
	*stacks_of(image) = (struct profbuf_image_stacks){};
	if (used)
		memset(buckets, 0, sizeof(*buckets) << BUCKET_BITS);
	used = 0;
	has_samples = false;
}

static void begin_record(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval,
			 u32 part)
{
	enum profbuf_measure measure = part % PROFBUF_MEASURES;

	profbuf_image_record(enc, image, PROFBUF_RECORD_STACKS, interval, part);
	profbuf_put_uint(enc, measure);
	profbuf_put_uint(enc, measure == PROFBUF_MEASURE_SAMPLED ? profbuf.rate : NSEC_PER_SEC);
}

/* The entries of the record that is being written. */
struct entries {
	u32 count;
	/* The number of the last at each depth. The root has depth 0. */
	u32 last[PROFBUF_MAX_FRAMES + 1];
};

/* The entries for the first @common words of the key have been written with the stack before. */
static void put_stack(struct profbuf_encoder *enc, struct entries *entries,
		      const struct stack *stack, unsigned int common, struct amount amount)
{
	if (common < KEY_FRAMES) {
		entries->last[0] = entries->count++;
		profbuf_put_uint(enc, 0);
		profbuf_put_uint(enc, stack->key[KEY_CONTEXT]);
		profbuf_put_string(enc, (const char *)&stack->key[KEY_TASK]);
		common = KEY_FRAMES;
	}
	for (unsigned int i = common; i < stack->length; i++) {
		u32 *parent = &entries->last[i - KEY_FRAMES];
		bool innermost = i == stack->length - 1;

		profbuf_put_uint(enc, entries->count - parent[0]);
		parent[1] = entries->count++;
		put_frame(enc, stack->key[i]);
		profbuf_put_uint(enc, innermost ? amount.count : 0);
		profbuf_put_uint(enc, innermost ? amount.value : 0);
	}
}

void profbuf_store_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval)
{
	const struct stack *before = NULL;
	static struct entries entries;

	if (!profbuf_tables_are_whole())
		return;
	for_each_stack(stack, image) {
		struct amount amount = stack->now;
		unsigned int common;

		if (interval) {
			amount.count -= stack->marked.count;
			amount.value -= stack->marked.value;
		}
		if (!amount.count && !amount.value)
			continue;
		common = before ? common_words(before, stack->key, stack->length, 0) : 0;
		if (common <= KEY_PART) {
			if (before)
				profbuf_record_end(enc);
			begin_record(image, enc, interval, stack->key[KEY_PART]);
			entries.count = 0;
		}
		put_stack(enc, &entries, stack, common, amount);
		before = stack;
		profbuf_cond_resched();
	}
	if (before)
		profbuf_record_end(enc);

	/* A reader knows that an image was chosen by its having a record, even an empty one. */
	if (interval ? stacks_of(image)->seen_since_mark : stacks_of(image)->seen) {
		begin_record(image, enc, interval, EMPTY_PART + PROFBUF_MEASURE_BLOCKED);
		profbuf_record_end(enc);
	}
}
