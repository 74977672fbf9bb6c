/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the kinds that count whole stacks share: samples and waits. A hook takes a backtrace, and
 * counts it in its CPU's table. A drain turns the addresses into offsets, and moves the counts into
 * a store of fixed size. This layer also encodes, marks and resets those.
 */
#ifndef PROFBUF_STACKS_H
#define PROFBUF_STACKS_H

#include "compat/frames.h"
#include "tables/tables.h"
#include "task_name.h"

#define PROFBUF_TASK_NAME_WORDS (PROFBUF_TASK_NAME_SIZE / sizeof(long))

/* A stack as a hook sees it, and who ran it. Only a task has a name. */
struct profbuf_backtrace {
	enum profbuf_context context;
	bool innermost_is_chosen;
	union {
		char task[PROFBUF_TASK_NAME_SIZE];
		unsigned long task_words[PROFBUF_TASK_NAME_WORDS];
	};
	struct profbuf_frames frames;
};

extern struct profbuf_kind profbuf_stacks_kind;

/* The flags, PROFBUF_SAMPLES and PROFBUF_WAITS, for which @load is chosen. */
static inline u32 profbuf_chosen_for(const struct profbuf_load *load)
{
	return READ_ONCE(*(u32 *)profbuf_load_data(load, &profbuf_stacks_kind));
}

/* backtrace.c. The first must succeed before a hook runs. The last two need interrupts off. */
int profbuf_backtrace_prepare(void);
void profbuf_backtrace_choose(struct profbuf_load *load, u32 flag, bool chosen);
const struct profbuf_backtrace *profbuf_backtrace_take(u32 flag, struct profbuf_unwind *what);
const struct profbuf_backtrace *profbuf_backtrace_of_handler(unsigned long handler);

/* tree.c. Interrupts are off. */
bool profbuf_backtrace_count(const struct profbuf_backtrace *trace, enum profbuf_measure measure,
			     u64 count, u64 nanoseconds);

/* store.c */
bool profbuf_store_has_samples(void);

/* The rest is private to this folder. */

/* A frame as the stream gives it. For code that is not known, all of this is 0. */
struct profbuf_place {
	/* The image's number and the section, above the offset. */
	u64 address;
	/* The same for the start of its function, or @address if it has no symbol. */
	u64 function;
	struct profbuf_image *image;
	/* The flags for which the image is chosen. */
	u32 chosen;
};

static inline u64 profbuf_place_word(u32 image, u32 section, u32 offset)
{
	return ((u64)image * PROFBUF_NR_SECTIONS + section) << 32 | offset;
}

/* What the store has of an image. */
struct profbuf_image_stacks {
	/* The stacks whose outermost chosen frame is in the image. */
	struct rb_root stacks;
	/* It is chosen in some stack of this recording, and in one of the open interval. */
	bool seen;
	bool seen_since_mark;
};

int profbuf_tree_prepare(void);

int profbuf_places_prepare(void);
int profbuf_places_find(struct profbuf_place *places, const struct profbuf_frames *frames);
void profbuf_places_forget(void);
void profbuf_places_free(void);

int profbuf_store_prepare(void);
void profbuf_store_add(const struct profbuf_backtrace *trace, enum profbuf_measure measure,
		       u64 count, u64 value);
void profbuf_store_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval);
void profbuf_store_mark(struct profbuf_image *image);
void profbuf_store_clear(struct profbuf_image *image);
void profbuf_store_free(void);

#endif
