/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_IMAGE_H
#define PROFBUF_IMAGE_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <uapi/profbuf.h>

#include "coverage.h"
#include "scopes.h"
#include "sites.h"

#define PROFBUF_MAX_IMAGES 1024

struct profbuf_load;

/**
 * struct profbuf_image - what has been recorded of one build of a module, or of vmlinux
 * @node: in the recording's list
 * @number: names it in the stream
 * @name: the module's
 * @build_id: tells builds apart
 * @build_id_size: bytes used in @build_id
 * @load: the module in memory, or NULL while it is not loaded
 * @loads: how often it was loaded in this recording
 * @unhooked: its functions that ftrace refused, while calls were on in this recording
 * @time: when it was last loaded
 * @coverage: empty unless it is instrumented
 * @scopes: its named timers
 * @sites: its arcs, samples and names
 *
 * An image is made when there is something to record, and lives until a reset
 * finds it unloaded.
 */
struct profbuf_image {
	struct list_head node;
	u32 number;
	char name[MODULE_NAME_LEN];
	u8 build_id[PROFBUF_BUILD_ID_SIZE];
	u32 build_id_size;
	struct profbuf_load *load;
	u32 loads;
	u32 unhooked;
	u64 time;
	struct profbuf_coverage coverage;
	struct profbuf_scopes scopes;
	struct profbuf_sites sites;
};

/**
 * struct profbuf_recording - everything since profbuf was loaded or reset
 * @id: random, and never 0
 * @snapshot: the number of the last snapshot
 * @images: in the order they were made
 * @nr_images: in @images
 * @rate: samples a second on each CPU
 * @unstarted_globs: globs that are chosen, and could not be started again after a failure
 * @resetting: a reset is under way, so a panic has nothing whole to print
 * @rearranging: the images' trees are being changed, so a panic must not walk them
 * @losses: indexed by enum profbuf_loss
 * @marked_losses: those at the last mark
 */
struct profbuf_recording {
	u64 id;
	u32 snapshot;
	struct list_head images;
	u32 nr_images;
	u32 rate;
	u32 unstarted_globs;
	bool resetting;
	bool rearranging;
	u64 losses[PROFBUF_LOSS_UNENDED + 1];
	u64 marked_losses[PROFBUF_LOSS_UNENDED + 1];
};

/*
 * Protects everything outside the hooks. It nests inside the module notifier and
 * outside the CPU hotplug and ftrace locks, and is never held across a copy to or
 * from userspace, so no reader can stall it.
 */
extern struct mutex profbuf_lock;
extern struct profbuf_recording profbuf_recording;

#define for_each_image(image) list_for_each_entry(image, &profbuf_recording.images, node)

struct profbuf_image *profbuf_image_of(struct profbuf_load *load);
void profbuf_image_cover(struct profbuf_load *load);
void profbuf_image_time(struct profbuf_load *load);
void profbuf_image_retire(struct profbuf_load *load);

void profbuf_recording_end(bool was_read);
void profbuf_recording_restart(void);
void profbuf_recording_uninit(void);

#endif
