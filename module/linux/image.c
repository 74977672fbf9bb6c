// SPDX-License-Identifier: GPL-2.0
/*
 * The recording and its images: what outlives the modules it was recorded from.
 */
#include <linux/elf.h>
#include <linux/jhash.h>
#include <linux/random.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include "anchor.h"
#include "image.h"
#include "interval.h"
#include "lists.h"
#include "load.h"
#include "panic.h"
#include "vmlinux.h"
#include "timing.h"

#define GNU_BUILD_ID 3 /* the type of the ELF note */

DEFINE_MUTEX(profbuf_lock);

struct profbuf_recording profbuf_recording = {
	.images = LIST_HEAD_INIT(profbuf_recording.images),
};

/* Reads anywhere in a module, even between variables, where KASAN would object. */
static void __no_sanitize_address read_words(u32 *to, const u32 *from, size_t size)
{
	for (size_t i = 0; i < size / sizeof(u32); i++)
		to[i] = __READ_ONCE(from[i]);
}

/* The loader keeps a module's GNU build id among the read-only data, but does not say where. */
static void find_build_id(struct profbuf_image *image, struct profbuf_range data)
{
	struct {
		struct elf_note head;
		char name[sizeof("GNU")];
		u8 id[PROFBUF_BUILD_ID_SIZE];
	} note;

	for (size_t at = 0; at + sizeof(note) <= data.size; at += sizeof(u32)) {
		const u32 *words = (const u32 *)(data.base + at);

		read_words(&note.head.n_namesz, words, sizeof(u32));
		if (note.head.n_namesz != sizeof(note.name))
			continue;
		read_words((u32 *)&note, words, sizeof(note));
		if (note.head.n_descsz == sizeof(note.id) && note.head.n_type == GNU_BUILD_ID &&
		    !memcmp(note.name, "GNU", sizeof(note.name))) {
			memcpy(image->build_id, note.id, sizeof(note.id));
			image->build_id_size = sizeof(note.id);
			return;
		}
	}
}

/* Where the kernel's build id is out of reach, its version names the build's date. */
static void identify_kernel(struct profbuf_image *image)
{
	const struct new_utsname *name = init_utsname();
	__le32 hashes[] = {
		cpu_to_le32(jhash(name->release, strlen(name->release), 0)),
		cpu_to_le32(jhash(name->version, strlen(name->version), 0)),
	};

	memcpy(image->build_id, hashes, sizeof(hashes));
	image->build_id_size = sizeof(hashes);
}

static struct profbuf_image *find_earlier_load(const struct profbuf_image *new)
{
	struct profbuf_image *image;

	for_each_image(image) {
		if (!strcmp(image->name, new->name) &&
		    !memcmp(image->build_id, new->build_id, sizeof(new->build_id)) &&
		    profbuf_coverage_same_build(&image->coverage, &new->coverage))
			return image;
	}
	return NULL;
}

static struct profbuf_image *add_image(const struct profbuf_image *new)
{
	static u32 last_number;
	struct profbuf_image *image;

	if (profbuf_recording.nr_images == PROFBUF_MAX_IMAGES) {
		pr_warn_ratelimited("no room for %s beside %u other builds; save them and reset\n",
				    new->name, PROFBUF_MAX_IMAGES);
		return NULL;
	}
	image = profbuf_alloc(sizeof(*image));
	if (!image)
		return NULL;
	*image = *new;
	image->number = ++last_number;
	profbuf_coverage_prepare(&image->coverage, image->number);
	list_add_tail_rcu(&image->node, &profbuf_recording.images); /* whole, for a panic */
	profbuf_recording.nr_images++;
	return image;
}

/* On success, the image has taken over @coverage. */
static struct profbuf_image *attach(struct profbuf_load *load,
				    const struct profbuf_coverage *coverage)
{
	struct profbuf_image new = { .coverage = *coverage };
	struct profbuf_image *image;

	strscpy(new.name, profbuf_load_name(load), sizeof(new.name));
	find_build_id(&new, load->mod ? module_rodata(load->mod) : profbuf_vmlinux_notes());
	if (!load->mod && !new.build_id_size)
		identify_kernel(&new);

	image = find_earlier_load(&new);
	if (image)
		profbuf_coverage_resume(&image->coverage, &new.coverage);
	else
		image = add_image(&new);
	if (!image)
		return NULL;

	image->load = load;
	image->loads++;
	image->time = load->time;
	load->image = image;
	return image;
}

/* NULL if there is no memory for it. */
struct profbuf_image *profbuf_image_of(struct profbuf_load *load)
{
	static const struct profbuf_coverage none;

	return load->image ?: attach(load, &none);
}

/* Starts coverage of vmlinux, or of a module that is being loaded, if it is instrumented. */
void profbuf_image_cover(struct profbuf_load *load)
{
	struct profbuf_coverage coverage;
	int err = profbuf_coverage_init(&coverage, load);

	if (coverage.refused) {
		__be32 version = cpu_to_be32(coverage.refused_version);

		pr_warn("%s: %u objects are from an unknown compiler (gcov version %4pE)\n",
			profbuf_load_name(load), coverage.refused, &version);
	}
	if (!err && (profbuf_coverage_empty(&coverage) || attach(load, &coverage)))
		return;

	pr_warn("%s: no coverage: %s\n", profbuf_load_name(load),
		err == -E2BIG ? "an object has too many counters" : "no room for it");
	load->uncovered = coverage.nr_objects;
	profbuf_recording.losses[PROFBUF_LOSS_OBJECTS] += load->uncovered;
	profbuf_coverage_uninit(&coverage);
}

/* Starts the timers of a module that is being loaded, if it has any. */
void profbuf_image_time(struct profbuf_load *load)
{
	bool timed = profbuf_load_timed(load);
	int err = -ENOMEM;

	if (!timed && !profbuf_scopes_in(load))
		return;
	if (profbuf_image_of(load))
		err = profbuf_scopes_attach(&load->image->scopes, load);
	if (timed)
		err = profbuf_timing_prepare() ?: err;
	if (!err)
		return;
	pr_warn("%s: cannot start its timers: %pe\n", profbuf_load_name(load), ERR_PTR(err));
	load->untimed = true;
	profbuf_recording.losses[PROFBUF_LOSS_UNRECORDED]++;
}

void profbuf_image_retire(struct profbuf_load *load)
{
	if (!load->image)
		return;
	profbuf_coverage_retire(&load->image->coverage);
	profbuf_scopes_retire(&load->image->scopes);
	load->image->load = NULL;
}

static void free_image(struct profbuf_image *image)
{
	list_del(&image->node);
	profbuf_recording.nr_images--;
	profbuf_sites_clear(&image->sites);
	profbuf_scopes_uninit(&image->scopes);
	profbuf_coverage_uninit(&image->coverage);
	kfree(image);
}

/* The first step of a reset. Unless its last snapshot @was_read already, that comes next. */
void profbuf_recording_end(bool was_read)
{
	struct profbuf_image *image;

	smp_store_mb(profbuf_recording.resetting, true); /* for profbuf_snapshot_put_panic() */
	for_each_image(image)
		profbuf_lists_empty(image->coverage.lists, was_read);
}

/* Starts a new recording at the moment when the counters and tables were last read. */
void profbuf_recording_restart(void)
{
	struct profbuf_recording *recording = &profbuf_recording;
	struct profbuf_image *image, *next;
	struct profbuf_load *load;

	profbuf_intervals_clear();
	list_for_each_entry_safe(image, next, &recording->images, node) {
		if (!image->load) {
			free_image(image);
			continue;
		}
		profbuf_lists_unpause(image->coverage.lists);
		profbuf_coverage_reset(&image->coverage);
		profbuf_scopes_reset(&image->scopes);
		profbuf_sites_clear(&image->sites);
		image->loads = 1;
		if (!profbuf_load_hooked(image->load))
			image->unhooked = 0;
	}
	recording->snapshot = 0;
	memset(recording->losses, 0, sizeof(recording->losses));
	memset(recording->marked_losses, 0, sizeof(recording->marked_losses));
	/* What could not be started is missing from the new recording too. */
	recording->losses[PROFBUF_LOSS_UNRECORDED] = recording->unstarted_globs;
	for_each_load(load) {
		recording->losses[PROFBUF_LOSS_OBJECTS] += load->uncovered;
		recording->losses[PROFBUF_LOSS_UNRECORDED] += load->unstarted + load->untimed;
	}
	recording->id = get_random_u64() ?: 1;
	smp_store_release(&recording->resetting, false); /* for a panic too */
}

void profbuf_recording_uninit(void)
{
	struct profbuf_image *image, *next;

	profbuf_intervals_clear();
	list_for_each_entry_safe(image, next, &profbuf_recording.images, node)
		free_image(image);
}
