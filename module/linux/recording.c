// SPDX-License-Identifier: GPL-2.0
/*
 * The recording and its images, which outlive the modules that they were recorded from.
 */
#include <linux/random.h>

#include "kind.h"

#define MAX_IMAGES 1024

struct profbuf_state profbuf = {
	.lock = __MUTEX_INITIALIZER(profbuf.lock),
	.kinds = LIST_HEAD_INIT(profbuf.kinds),
	.image_size = sizeof(struct profbuf_image),
	.load_size = sizeof(struct profbuf_load),
	.loads = LIST_HEAD_INIT(profbuf.loads),
	.departed = LIST_HEAD_INIT(profbuf.departed),
	.images = LIST_HEAD_INIT(profbuf.images),
	.intervals = LIST_HEAD_INIT(profbuf.intervals),
};

/* Gives the kind its room at the end of each image and load, as the kernel does for each LSM. */
void __init profbuf_kind_add(struct profbuf_kind *kind)
{
	kind->image_offset = profbuf.image_size;
	profbuf.image_size += ALIGN(kind->image_size, sizeof(u64));
	kind->load_offset = profbuf.load_size;
	profbuf.load_size += ALIGN(kind->load_size, sizeof(u64));
	list_add_tail(&kind->node, &profbuf.kinds);
}

/* Zeroed memory, for kfree(). During a panic it comes from a reserve, and is never freed. */
void *profbuf_alloc(size_t size)
{
	if (!profbuf.panicking)
		return kzalloc(size, GFP_KERNEL);

	size = ALIGN(size, sizeof(u64));
	if (size > profbuf.reserve_size)
		return NULL;
	profbuf.reserve_size -= size;
	return profbuf.reserve + profbuf.reserve_size;
}

static struct profbuf_image *find_same_build(const struct profbuf_image *new,
					     const struct profbuf_load *load)
{
	struct profbuf_image *image;

	for_each_image(image) {
		if (!strcmp(image->name, new->name) &&
		    !memcmp(image->build_id, new->build_id, sizeof(new->build_id)) &&
		    !call_kinds_checked(compare, image, load))
			return image;
	}
	return NULL;
}

static struct profbuf_image *add_image(const struct profbuf_image *new)
{
	struct profbuf_image *image;

	if (profbuf.nr_images == MAX_IMAGES) {
		pr_warn_ratelimited("no room for %s beside %u other builds; save them and reset\n",
				    new->name, MAX_IMAGES);
		return NULL;
	}
	image = profbuf_alloc(profbuf.image_size);
	if (!image)
		return NULL;
	*image = *new;
	image->number = ++profbuf.last_image;
	list_add_tail_rcu(&image->node, &profbuf.images);
	profbuf.nr_images++;
	return image;
}

/*
 * The load's image. The first call takes over that of an earlier load of the same build, or makes
 * a new one. Returns NULL if there is no room. A panic may call it.
 */
struct profbuf_image *profbuf_image_of(struct profbuf_load *load)
{
	struct profbuf_image new = {}, *image;

	profbuf_assert_locked();
	if (load->image)
		return load->image;

	strscpy(new.name, profbuf_load_name(load), sizeof(new.name));
	new.build_id_size = profbuf_build_id(load->mod, new.build_id);
	image = find_same_build(&new, load) ?: add_image(&new);
	if (!image)
		return NULL;
	image->load = load;
	image->loads++;
	image->time = load->time;
	load->image = image;
	return image;
}

static void free_image(struct profbuf_image *image)
{
	list_del(&image->node);
	profbuf.nr_images--;
	call_kinds_reverse(free, image);
	kfree(image);
}

/* Empties the hooks' tables, whose addresses mean nothing once their text has been freed. */
void profbuf_drain(void)
{
	profbuf_assert_locked();
	call_kinds(drain);
}

/* Brings every image up to date. */
void profbuf_take(bool may_stop)
{
	profbuf_drain();
	call_kinds(take, may_stop);
}

/* Lets in the hooks that a kind's pause() has kept out. It can run under stop_machine(). */
void profbuf_unpause(void)
{
	smp_store_release(&profbuf.paused, false); /* pairs with those hooks' loads */
}

/* What could not be started is missing from a new recording too. */
static void reset_losses(void)
{
	struct profbuf_load *load;

	memset(profbuf.losses, 0, sizeof(profbuf.losses));
	memset(profbuf.marked_losses, 0, sizeof(profbuf.marked_losses));
	for_each_selector(selector, &profbuf.selection)
		profbuf.losses[PROFBUF_LOSS_UNRECORDED] += selector->unstarted;
	for_each_load(load) {
		profbuf.losses[PROFBUF_LOSS_UNRECORDED] += load->unstarted;
		for (int cause = 0; cause < PROFBUF_NR_LOSSES; cause++)
			profbuf.losses[cause] += load->losses[cause];
	}
}

/* Starts a new recording. If the old one's last snapshot @was_read, that is the new zero. */
void profbuf_recording_reset(bool was_read)
{
	struct profbuf_image *image, *next;

	profbuf_assert_locked();
	smp_store_mb(profbuf.resetting, true); /* pairs with profbuf_snapshot_in_panic() */
	call_kinds(pause, was_read);
	if (!was_read)
		profbuf_take(true);
	profbuf_unpause();

	profbuf_intervals_clear();
	list_for_each_entry_safe(image, next, &profbuf.images, node) {
		if (image->load) {
			call_kinds(reset, image);
			image->loads = 1;
		} else {
			free_image(image);
		}
	}
	reset_losses();
	profbuf.last_snapshot = 0;
	profbuf.id = get_random_u64() ?: 1;
	smp_store_release(&profbuf.resetting, false); /* likewise */
}

/* Even a failure needs profbuf_recording_uninit(). */
int __init profbuf_recording_init(void)
{
	profbuf.id = get_random_u64() ?: 1;
	profbuf.rate = min_t(u32, PROFBUF_DEFAULT_RATE, NSEC_PER_SEC / hrtimer_resolution);
	return call_kinds_checked(init) ?: profbuf_loads_init();
}

/* No request can come any more. */
void profbuf_recording_uninit(void)
{
	struct profbuf_image *image, *next;

	profbuf_command_stop();
	profbuf_loads_uninit();

	mutex_lock(&profbuf.lock);
	profbuf_intervals_clear();
	list_for_each_entry_safe(image, next, &profbuf.images, node)
		free_image(image);
	mutex_unlock(&profbuf.lock);
	call_kinds_reverse(exit);
}
