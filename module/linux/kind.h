/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a kind of data fills in, as a file system fills in a file_operations. Each kind has a
 * folder, defines its table with PROFBUF_KIND(), and is listed in main.c.
 */
#ifndef PROFBUF_KIND_H
#define PROFBUF_KIND_H

#include "anchor.h"
#include "recording.h"

/*
 * Every operation is optional. Unless its comment says otherwise, it runs in process context with
 * profbuf.lock held, may sleep, and is never called in a panic. recording.h has the rules for
 * those that are. Kinds are called in the order of main.c, and to tear down in reverse.
 */
struct profbuf_kind {
	/* Bytes of zeroed private data in each image and each load: see profbuf_image_data(). */
	size_t image_size;
	size_t load_size;
	/* The flag by which a request selects this kind, or 0 if it records from load() on. */
	u32 flag;

	/*
	 * No lock is held for these. exit() comes when all loads and images are gone. If profbuf
	 * fails to start, that may be without an init().
	 */
	int (*init)(void);
	void (*exit)(void);

	/*
	 * A module is being loaded, and none of its code has run; or profbuf is starting, for
	 * vmlinux, which has no timers and no per-CPU counters. A kind that has something to record
	 * calls profbuf_image_of(). An error refuses the module, so a lesser failure goes to
	 * profbuf_load_lose() instead.
	 */
	int (*load)(struct profbuf_load *load);
	/*
	 * Returns 0 unless it can tell that @load is another build than @image. A panic may call
	 * it.
	 */
	int (*compare)(const struct profbuf_image *image, const struct profbuf_load *load);
	/* The text is about to be freed, so remove any hook from it. A drain follows. */
	void (*unhook)(struct profbuf_load *load, enum profbuf_section section);
	/*
	 * The module has run its exit function, or is refused, so load() may not have been called.
	 * When profbuf itself goes, the remaining modules get only release().
	 */
	void (*unload)(struct profbuf_load *load);
	/* None of the load's code can run any more, and @load is about to be freed. */
	void (*release)(struct profbuf_load *load);
	/* A module has come or gone, or a request to start has been carried out or undone. */
	void (*update)(void);

	/* Refuses a request that is invalid, with profbuf_refuse(). It changes nothing. */
	int (*check)(struct profbuf_request *request);
	/* Does the part of a request that can fail. profbuf.selection already includes it. */
	int (*enable)(struct profbuf_request *request);
	/* The selection has shrunk, by a stop or a failed request. Undoes what it no longer has. */
	void (*disable)(void);
	/* @flag is or is not selected for @load. Either may be called again with nothing to do. */
	int (*start)(struct profbuf_load *load);
	void (*stop)(struct profbuf_load *load);

	/*
	 * Moves what the hooks have counted into the images and profbuf.losses. This comes before
	 * any text is freed, and for each snapshot and status. A panic may call it.
	 */
	void (*drain)(void);
	/*
	 * Reads what is too costly to drain, for a snapshot, a mark or a reset. It may stop the
	 * machine if @may_stop. A panic may call it.
	 */
	void (*take)(bool may_stop);
	/* Writes the records that come before any image's counts. A panic may call it. */
	void (*describe)(struct profbuf_image *image, struct profbuf_encoder *enc);
	/*
	 * Writes the totals if @interval is 0, and otherwise what was added since the last mark.
	 * If counts are missing, it clears PROFBUF_SEAL_CONSISTENT in enc->seal. A panic may call
	 * it.
	 */
	void (*encode)(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval);
	/* Fills in its fields of the image's line, and of the status as a whole. */
	void (*status)(struct profbuf_image *image, struct profbuf_image_status *line,
		       struct profbuf_status *status);

	/* Starts the next interval at the last take(). A panic may call it, to finish a mark. */
	void (*mark)(struct profbuf_image *image);
	/*
	 * The first step of a reset, for data that can only be cleared with its hooks kept out. The
	 * kind sets profbuf.paused and clears its data. The reset then calls take(), unless a last
	 * snapshot @was_read just before, and lets the hooks in again with profbuf_unpause().
	 */
	void (*pause)(bool was_read);
	/* Makes the last take() the zero of a new recording. The image is loaded. */
	void (*reset)(struct profbuf_image *image);
	/* Frees all that its data in @image points to. */
	void (*free)(struct profbuf_image *image);

	/* profbuf_kind_add() fills in the rest. */
	struct list_head node;
	size_t image_offset;
	size_t load_offset;
};

#define PROFBUF_KIND(name)                                \
	extern struct profbuf_kind profbuf_##name##_kind; \
	struct profbuf_kind profbuf_##name##_kind __ro_after_init

void profbuf_kind_add(struct profbuf_kind *kind);

static inline void *profbuf_image_data(const struct profbuf_image *image,
				       const struct profbuf_kind *kind)
{
	return (void *)image + kind->image_offset;
}

static inline void *profbuf_load_data(const struct profbuf_load *load,
				      const struct profbuf_kind *kind)
{
	return (void *)load + kind->load_offset;
}

/* These call an operation of each kind that has it. The last stops at a result that is not 0. */
#define __call_kinds(walk, op, ...)                     \
	({                                              \
		const struct profbuf_kind *kind_;       \
                                                        \
		walk(kind_, &profbuf.kinds, node)       \
		{                                       \
			if (kind_->op)                  \
				kind_->op(__VA_ARGS__); \
		}                                       \
	})
#define call_kinds(...) __call_kinds(list_for_each_entry, __VA_ARGS__)
#define call_kinds_reverse(...) __call_kinds(list_for_each_entry_reverse, __VA_ARGS__)
#define call_kinds_checked(op, ...)                                \
	({                                                         \
		const struct profbuf_kind *kind_;                  \
		int result_ = 0;                                   \
                                                                   \
		list_for_each_entry(kind_, &profbuf.kinds, node) { \
			if (kind_->op && !result_)                 \
				result_ = kind_->op(__VA_ARGS__);  \
		}                                                  \
		result_;                                           \
	})

#endif
