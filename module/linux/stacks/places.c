// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a stack's addresses into images and offsets, and has the images keep the functions' names.
 * The same callers are on stack after stack, so the results are cached.
 */
#include <linux/hash.h>

#include "stacks/stacks.h"

#define CACHE_BITS 13

struct cached_place {
	unsigned long address;
	struct profbuf_place place;
};

static struct cached_place *cache;
static bool cache_is_used;

int profbuf_places_prepare(void)
{
	if (!cache)
		cache = kvcalloc(1 << CACHE_BITS, sizeof(*cache), GFP_KERNEL | __GFP_NOWARN);
	return cache ? 0 : -ENOMEM;
}

/* Text has come or gone, other images are chosen, or the images have lost their names. */
void profbuf_places_forget(void)
{
	if (cache_is_used)
		memset(cache, 0, sizeof(*cache) << CACHE_BITS);
	cache_is_used = false;
}

void profbuf_places_free(void)
{
	kvfree(cache);
}

/* Returns NULL if there is no memory for the name. */
static noinline const struct profbuf_place *look_up(struct cached_place *cached,
						    unsigned long address)
{
	struct profbuf_place place = {};
	struct profbuf_location where;
	u32 start;
	int err = profbuf_symbols_find(&where, address, &start);

	if (err && err != -ENOENT)
		return NULL;
	if (!err) {
		place.image = where.load->image;
		place.address =
			profbuf_place_word(place.image->number, where.section, where.offset);
		place.function = profbuf_place_word(place.image->number, where.section, start);
		place.chosen = profbuf_chosen_for(where.load);
	}
	*cached = (struct cached_place){ address, place };
	cache_is_used = true;
	return &cached->place;
}

/* Two addresses in a module's stripped code cannot be told apart. */
static bool may_share_function(const struct profbuf_place *a, const struct profbuf_place *b)
{
	return a->function == b->function ||
	       (a->image == b->image && a->function == a->address && b->function == b->address);
}

/* Returns the number of @places, which are innermost first, or an error. */
int profbuf_places_find(struct profbuf_place *places, const struct profbuf_frames *frames)
{
	struct profbuf_place *next = places;

	for (unsigned int i = 0; i < frames->depth; i++) {
		bool guess = profbuf_frame_is_guess(frames->addresses[i]);
		unsigned long address = frames->addresses[i] + guess;
		struct cached_place *cached = &cache[hash_long(address, CACHE_BITS)];
		const struct profbuf_place *place = likely(cached->address == address) ?
							    &cached->place :
							    look_up(cached, address);

		if (!place)
			return -ENOMEM;
		if (!guess || !i || (place->image && !may_share_function(place, next - 1)))
			*next++ = *place;
	}
	return next - places;
}
