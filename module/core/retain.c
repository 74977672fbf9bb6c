// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Carries a recording across a warm reset, for counters that the plugin has put in RAM that the
 * start-up code leaves alone. Only an object that has such counters links this file.
 */
#include "export_source.h"

/* A boot's sources have this many parts, unless they were retained from an earlier boot. */
#define PARTS_OF_A_BOOT 0x10000

#define NO_PART UINTPTR_MAX

#define FNV_BASIS 0x811c9dc5
#define FNV_PRIME 0x01000193

/* The table of calls or that of samples. */
struct table {
	const struct profbuf_table_source *source;
	/* Its records keep their parts for as long as it survives. */
	uintptr_t first_part;
};

/* Where a recording stands. It has no padding before @check. */
struct progress {
	uint64_t recording;
	uint32_t snapshot;
	uint32_t interval;
	struct table tables[2];
	uint32_t first_part;
	/* Over the build id and the fields above. */
	uint32_t check;
};

/* For the next boot. They are written in turn, so that a reset leaves at least one whole. */
static struct progress saved[2] PROFBUF_RETAINED;

/* What goes there next. */
static struct progress next;

/* That of this boot's sources. */
static uint32_t first_part;

static uint32_t hash_bytes(uint32_t hash, const void *data, size_t size)
{
	for (const uint8_t *byte = data; size--; byte++)
		hash = (hash ^ *byte) * FNV_PRIME;
	return hash;
}

static uint32_t check_of(const struct progress *progress)
{
	const void *id;
	size_t size = profbuf_port_build_id(&id);

	return hash_bytes(hash_bytes(FNV_BASIS, id, size), progress,
			  offsetof(struct progress, check));
}

/* Without a build id, nothing would tell this build's counters from another's. */
static const struct progress *find_saved(void)
{
	const void *id;

	for (int i = 0; i < 2 && profbuf_port_build_id(&id); i++) {
		if (saved[i].check == check_of(&saved[i]))
			return &saved[i];
	}
	return NULL;
}

/* There may be no memcpy(), and the bytes must be stored in their order. */
static void copy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		PROFBUF_ONCE(((uint8_t *)to)[i]) = ((const uint8_t *)from)[i];
}

/* Before profbuf_init(), the last boot's progress has yet to be read. */
static void save(void)
{
	next.check = check_of(&next);
	for (int i = 0; i < 2 && next.interval; i++)
		copy(&saved[i], &next, sizeof(next));
}

static bool is_retained(const struct profbuf_plugin_table *table)
{
	return profbuf_is_from_plugin(table) && table->is_retained;
}

/* Any other counter starts again at zero, so a recording that has one cannot go on. */
static bool are_all_retained(void)
{
	const void *const *at = __start_profbuf_objects;

	while (at != __stop_profbuf_objects && is_retained(*at))
		at++;
	return at == __stop_profbuf_objects && at != __start_profbuf_objects;
}

static void clear_counters(void)
{
	for (const void *const *at = __start_profbuf_objects; at != __stop_profbuf_objects; at++) {
		const struct profbuf_plugin_table *table = *at;

		if (!is_retained(table))
			continue;
		for (uint8_t *byte = table->counters; byte < table->counters_end; byte++)
			PROFBUF_ONCE(*byte) = 0;
		profbuf_zero(table->bits.values, 2 * (size_t)table->bits.count);
	}
}

void profbuf_forget(void)
{
	for (int i = 0; i < 2; i++)
		PROFBUF_ONCE(saved[i].check) = ~check_of(&saved[i]);
}

/*
 * An interval cannot go on in the next boot once a mark has begun to close it, nor once it holds
 * records of sources, which that boot may not have. The totals need only the later interval.
 */
static void note_progress(const struct profbuf_export *ex, bool closes, bool has_sources)
{
	next.recording = ex->enc.recording;
	next.snapshot = ex->enc.snapshot;
	next.interval = ex->interval + (closes || has_sources);
	next.first_part = first_part + (has_sources ? PARTS_OF_A_BOOT : 0);
	save();
}

void profbuf_retain_resume(struct profbuf_export *ex)
{
	const struct progress *last = find_saved();

	if (last && are_all_retained()) {
		ex->enc.recording = last->recording;
		ex->enc.snapshot = last->snapshot;
		ex->interval = last->interval;
		first_part = last->first_part;
		/* A table that has started already has been cleared. */
		for (int i = 0; i < 2; i++) {
			if (!next.tables[i].source)
				copy(&next.tables[i], &last->tables[i], sizeof(struct table));
		}
	} else {
		clear_counters();
	}
	note_progress(ex, false, false);
}

/* Each boot's sources start at zero, so their records must not replace those of an earlier boot. */
static void choose_parts(struct profbuf_export *ex)
{
	ex->position = first_part;
	for (const struct profbuf_source *other = ex->sources; other != ex->source;
	     other = other->next)
		ex->position += PROFBUF_SOURCE_PARTS;
	for (struct table *table = next.tables; table < next.tables + 2; table++) {
		if ((const void *)table->source != ex->source)
			continue;
		if (table->first_part == NO_PART)
			table->first_part = ex->position;
		ex->position = table->first_part;
	}
}

void profbuf_retain_export(struct profbuf_export *ex)
{
	if (ex->source)
		choose_parts(ex);
	note_progress(ex, ex->label, ex->sources);
}

/* The start-up code has cleared a table that is not PROFBUF_RETAINED. */
struct profbuf_table_source *profbuf_retain_table(uint64_t *memory, size_t size, uint32_t rate)
{
	struct profbuf_table_source *source = (struct profbuf_table_source *)memory;
	struct table *table = &next.tables[rate != 0];

	if (source && table->source == source && source->table.shift && source->rate == rate &&
	    size >= sizeof(uint64_t) * PROFBUF_TABLE_WORDS(profbuf_table_slots(&source->table))) {
		source->source.next = NULL;
		return source;
	}
	*table = (struct table){ source, NO_PART };
	save();
	return profbuf_table_init(memory, size, rate);
}
