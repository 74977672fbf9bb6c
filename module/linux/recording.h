/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's state: the recording, its images and intervals, and the modules that are loaded.
 * What is recorded is up to the kinds of data: see kind.h.
 *
 * Locking
 * -------
 * profbuf.lock protects all that the hooks do not touch, in these structs and in each kind's own
 * data. It nests inside the module notifier, and outside the CPU hotplug and ftrace locks. It is
 * never held across a copy to or from userspace, so no reader can stall it.
 *
 * Rules for a panic
 * -----------------
 * A panic takes a last snapshot without the lock, and with interrupts off. The other CPUs were
 * stopped at any instruction, perhaps while one held the lock. So:
 *
 * 1. What a panic calls must not sleep, lock or free. It allocates with profbuf_alloc() only.
 * 2. Data is complete before it is published, by smp_store_release() or a list's RCU operations.
 * 3. An update that a panic could cut short is either safe to do again, or is bracketed by a flag
 *    that tells the panic to leave the data alone. A tree always needs such a flag.
 */
#ifndef PROFBUF_RECORDING_H
#define PROFBUF_RECORDING_H

#include <uapi/profbuf_netlink.h>

#include "buffer.h"
#include "compat/unexported.h"

#define PROFBUF_KERNEL_NAME "vmlinux"
#define PROFBUF_ALL_FLAGS (PROFBUF_CALLS | PROFBUF_SAMPLES | PROFBUF_WAITS | PROFBUF_LATENCY)
#define PROFBUF_NR_SECTIONS (PROFBUF_SECTION_INIT + 1)
#define PROFBUF_NR_LOSSES (PROFBUF_LOSS_TASK_NAMES + 1)

/*
 * One load of a module, while it is in memory; or vmlinux. Hooks may read @mod, @text and
 * @kind_data under RCU.
 */
struct profbuf_load {
	/* In profbuf.loads. */
	struct list_head node;
	/* In profbuf.departed. */
	struct list_head departure;
	struct rcu_head rcu;
	/* NULL for vmlinux. It needs no reference: it cannot go before our notifier has run. */
	struct module *mod;
	/* Indexed by enum profbuf_section. Text that has been freed has size 0. */
	struct profbuf_range text[PROFBUF_NR_SECTIONS];
	struct profbuf_text_node {
		struct latch_tree_node node;
		struct profbuf_load *load;
	} text_nodes[PROFBUF_NR_SECTIONS];
	/* When it was loaded, or first seen. */
	u64 time;
	/* NULL until there is something to record. */
	struct profbuf_image *image;
	/* Not 0 while ftrace or the timers count calls into it, whose callers must be found. */
	unsigned int nr_call_hooks;
	/* It was selected before it was loaded, and could not be started. */
	bool unstarted;
	/* What failed when it was loaded, and so is missing from every later recording too. */
	u32 losses[PROFBUF_NR_LOSSES];
	u64 kind_data[];
};

/*
 * What has been recorded of one build of a module, or of vmlinux. It is made when there is
 * something to record, and lives until a reset finds it unloaded.
 */
struct profbuf_image {
	/* In profbuf.images. */
	struct list_head node;
	/* What the stream calls it. */
	u32 number;
	char name[MODULE_NAME_LEN];
	u8 build_id[PROFBUF_BUILD_ID_SIZE];
	u32 build_id_size;
	/* NULL while it is not loaded. */
	struct profbuf_load *load;
	/* How often it was loaded in this recording, and when last. */
	u32 loads;
	u64 time;
	u64 kind_data[];
};

/* An address as the stream gives it. */
struct profbuf_location {
	struct profbuf_load *load;
	u32 section;
	u32 offset;
};

/* Images, and globs of built-in functions, with what is to be recorded of each. */
struct profbuf_selection {
	struct profbuf_selector {
		char name[PROFBUF_NAME_SIZE];
		bool glob;
		/* It was on, and could not be started again when another request was undone. */
		bool unstarted;
		/* Some of PROFBUF_ALL_FLAGS. */
		u32 what;
	} list[PROFBUF_MAX_NAMES];
	unsigned int count;
};

#define for_each_selector(selector, selection)                      \
	for (struct profbuf_selector *selector = (selection)->list; \
	     selector < (selection)->list + (selection)->count; selector++)

/* A request to start, from any interface. @what and @rate are as in struct profbuf_start. */
struct profbuf_request {
	u32 what;
	u32 rate;
	struct profbuf_selection selection;
	/* The functions to probe in each of those images. */
	struct {
		char globs[PROFBUF_MAX_NAMES][PROFBUF_NAME_SIZE];
		unsigned int count;
	} latency;
	/* Why it failed, or empty; and the same in words that outlive the request, or NULL. */
	char error[PROFBUF_ERROR_SIZE];
	const char *reason;
};

/* An interface that follows the recording. Both functions run with profbuf.lock held. */
struct profbuf_listener {
	/* @text is the label or the module's name, if the event has one. */
	void (*notify)(enum profbuf_cmd event, const char *text);
	/*
	 * A reset is coming. Returns 1 if it took a last snapshot, 0 if not, or an error to refuse.
	 */
	int (*before_reset)(void);
};

struct profbuf_state {
	struct mutex lock;
	/* This never changes after init. */
	struct list_head kinds;
	/* The sizes of an image and a load, with the data of all kinds. */
	size_t image_size;
	size_t load_size;
	const struct profbuf_listener *listener;

	/* What is in memory. vmlinux is last in @loads, and is not in @text_tree. */
	struct list_head loads;
	struct profbuf_load *vmlinux;
	struct latch_tree_root text_tree;
	/* Instrumented modules that are past MODULE_STATE_GOING, and may still run some code. */
	struct list_head departed;

	/* What has been started, and the samples a second on each CPU. */
	struct profbuf_selection selection;
	u32 rate;

	/* The recording. Its id is random, and never 0. */
	u64 id;
	u32 last_snapshot;
	u32 last_image;
	struct list_head images;
	u32 nr_images;
	/* Indexed by enum profbuf_loss: now, and at the last mark. */
	u64 losses[PROFBUF_NR_LOSSES];
	u64 marked_losses[PROFBUF_NR_LOSSES];

	/* The newest closed intervals, up to number @last_interval, and the memory they take. */
	struct list_head intervals;
	size_t interval_bytes;
	u32 last_interval;
	/*
	 * The interval whose end the kinds have noted. It lags @last_interval only during a mark.
	 */
	u32 marked_interval;
	/* The memory of the snapshots that are being read. It needs no lock. */
	atomic_long_t reader_bytes;

	/* Modules are no longer followed, so a kind's own work must leave the loads alone. */
	bool exiting;
	/* A reset is under way, so a panic has nothing consistent to print. */
	bool resetting;
	/* Some hooks keep out until the reset has read the counters: see pause() in kind.h. */
	bool paused;
	/* The kernel has panicked, and profbuf_alloc() takes from the end of @reserve. */
	bool panicking;
	u8 *reserve;
	size_t reserve_size;
};

extern struct profbuf_state profbuf;

#define for_each_load(load) list_for_each_entry(load, &profbuf.loads, node)
#define for_each_image(image) list_for_each_entry(image, &profbuf.images, node)

static inline void profbuf_assert_locked(void)
{
	if (!profbuf.panicking)
		lockdep_assert_held(&profbuf.lock);
}

static inline const char *profbuf_load_name(const struct profbuf_load *load)
{
	return load->mod ? load->mod->name : PROFBUF_KERNEL_NAME;
}

static inline void profbuf_notify(enum profbuf_cmd event, const char *text)
{
	profbuf_assert_locked();
	if (profbuf.listener)
		profbuf.listener->notify(event, text);
}

/* recording.c. The caller holds the lock, but for init and uninit. */
void *profbuf_alloc(size_t size);
struct profbuf_image *profbuf_image_of(struct profbuf_load *load);
void profbuf_drain(void);
void profbuf_take(bool may_stop);
void profbuf_unpause(void);
void profbuf_recording_reset(bool was_read);
int profbuf_recording_init(void);
void profbuf_recording_uninit(void);

/* load.c */
bool profbuf_locate(struct profbuf_location *where, unsigned long address);
bool profbuf_in_image(unsigned long address);
void profbuf_load_lose(struct profbuf_load *load, enum profbuf_loss cause, u32 count);
int profbuf_loads_init(void);
void profbuf_loads_uninit(void);
void profbuf_loads_refuse(void);

/* control.c. The commands take the lock themselves. */
int profbuf_refuse(struct profbuf_request *request, int err, const char *reason,
		   const char *subject);
int profbuf_request_add(struct profbuf_request *request, u32 flags, const char *name,
			size_t length);
u32 profbuf_selected(struct profbuf_selection *selection, const struct profbuf_load *load);
void profbuf_apply_selection(struct profbuf_load *load);
int profbuf_command_start(struct profbuf_request *request);
void profbuf_command_stop(void);
int profbuf_command_reset(void);
struct profbuf_image_status *profbuf_command_status(struct profbuf_status *status);

/* interval.c. The command takes the lock. For the rest, the caller holds it or is a panic. */
int profbuf_command_mark(const char *label);
u32 profbuf_first_interval(void);
u32 profbuf_first_interval_within(size_t bytes);
void profbuf_finish_mark(void);
void profbuf_intervals_encode(struct profbuf_encoder *enc, u32 after);
void profbuf_intervals_clear(void);

/* snapshot.c */
struct profbuf_snapshot_options {
	/* Never stop the machine, and hold back the counts that would need it. */
	bool no_stop;
	/* The reader already has this recording's closed intervals, up to this one. */
	u64 recording;
	u32 interval;
};

void profbuf_image_record(struct profbuf_encoder *enc, const struct profbuf_image *image,
			  enum profbuf_record_type type, u32 interval, u32 part);
void profbuf_encode_loss(struct profbuf_encoder *enc, const struct profbuf_image *image,
			 u32 interval, enum profbuf_loss cause, u64 count);
void profbuf_encode_interval(struct profbuf_encoder *enc, u32 interval, const char *label);
int profbuf_snapshot(struct profbuf_buffer *buffer, struct profbuf_snapshot_options options);
int profbuf_snapshot_get(struct profbuf_buffer *buffer, struct profbuf_snapshot_options options);
void profbuf_snapshot_put(struct profbuf_buffer *buffer);
void profbuf_snapshot_in_panic(struct profbuf_encoder *enc, size_t interval_bytes);

#endif
