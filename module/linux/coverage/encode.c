// SPDX-License-Identifier: GPL-2.0
/*
 * Writes an image's LAYOUT, HELD and COUNTS records. Layouts and totals go through fast_encode.c
 * when they are bound for a buffer.
 */
#include "coverage/coverage.h"

/* This makes snapshots faster. If memory is short, they do without. */
void profbuf_coverage_make_prefixes(struct profbuf_coverage *coverage, struct profbuf_image *image)
{
	struct profbuf_writer writer;

	profbuf_writer_init(&writer, &coverage->prefixes, PROFBUF_BINARY);
	for (u32 part = 0; part < coverage->nr_objects; part++) {
		struct profbuf_covered_object *object = &coverage->objects[part];
		const u8 *layout = coverage->layouts.data + object->layout_start;

		object->layout.start = coverage->prefixes.size;
		profbuf_image_record(&writer.enc, image, PROFBUF_RECORD_LAYOUT, 0, part);
		profbuf_prefix_end(&writer, &object->layout, layout, object->layout_size);

		object->counts.start = coverage->prefixes.size;
		profbuf_image_record(&writer.enc, image, PROFBUF_RECORD_COUNTS, 0, part);
		profbuf_prefix_end(&writer, &object->counts, layout, object->path_size);
	}
	if (profbuf_writer_flush(&writer))
		profbuf_buffer_free(&coverage->prefixes);
}

/* NULL if the records must go through the core's encoder. */
static struct profbuf_writer *fast_writer(struct profbuf_encoder *enc,
					  const struct profbuf_coverage *coverage)
{
	return coverage->prefixes.size ? profbuf_binary_writer(enc) : NULL;
}

void profbuf_coverage_describe(struct profbuf_image *image, struct profbuf_encoder *enc)
{
	const struct profbuf_coverage *coverage = profbuf_coverage_of(image);
	struct profbuf_writer *writer = fast_writer(enc, coverage);

	/* About what the counts will need too, so that the buffer need not grow in steps. */
	if (writer)
		profbuf_writer_reserve(writer, coverage->prefixes.size + coverage->nr_counters);

	for (u32 part = 0; part < coverage->nr_objects; part++) {
		const struct profbuf_covered_object *object = &coverage->objects[part];

		if (writer) {
			profbuf_fast_encode(writer, &coverage->prefixes, &object->layout, NULL, 0);
			continue;
		}
		profbuf_image_record(enc, image, PROFBUF_RECORD_LAYOUT, 0, part);
		profbuf_put_raw(enc, coverage->layouts.data + object->layout_start,
				object->layout_size);
		profbuf_record_end(enc);
	}
	if (coverage->refused) {
		profbuf_image_record(enc, image, PROFBUF_RECORD_LOSSES, 0, 0);
		profbuf_put_loss(enc, PROFBUF_LOSS_COMPILER, coverage->refused,
				 coverage->refused_version);
		profbuf_record_end(enc);
	}
}

/* The totals have every object. An interval leaves out those that did not run. */
static bool has_counts(const struct profbuf_coverage *coverage,
		       const struct profbuf_covered_object *object, u32 interval)
{
	return !interval ||
	       memcmp(coverage->total + object->first_counter,
		      coverage->marked + object->first_counter, object->nr_counters * sizeof(u64));
}

static bool lacks_counts(const struct profbuf_hold *hold, u32 interval)
{
	return hold->held_back || (interval ? hold->missed_mark : hold->missed_reset);
}

/* Even an empty HELD record tells the host that the counts were checked, so it comes first. */
static void encode_holds(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval,
			 u32 part)
{
	const struct profbuf_coverage *coverage = profbuf_coverage_of(image);
	const struct profbuf_covered_object *object = &coverage->objects[part];
	const struct profbuf_hold *holds = coverage->holds + object->first_array;
	u32 first = 0;

	while (first < object->nr_arrays && !lacks_counts(&holds[first], interval))
		first++;
	if (first < object->nr_arrays)
		enc->seal &= ~PROFBUF_SEAL_CONSISTENT;
	else if (!has_counts(coverage, object, interval))
		return;

	profbuf_image_record(enc, image, PROFBUF_RECORD_HELD, interval, part);
	profbuf_put_uint(enc, object->nr_arrays && holds->training ? PROFBUF_HELD_TRAINING : 0);
	for (u32 i = first; i < object->nr_arrays; i++) {
		if (lacks_counts(&holds[i], interval))
			profbuf_put_uint(enc, holds[i].function);
	}
	profbuf_record_end(enc);
}

static void encode_counts(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval,
			  u32 part)
{
	const struct profbuf_coverage *coverage = profbuf_coverage_of(image);
	const struct profbuf_covered_object *object = &coverage->objects[part];
	const u64 *total = coverage->total + object->first_counter;
	const u64 *marked = coverage->marked + object->first_counter;

	profbuf_image_record(enc, image, PROFBUF_RECORD_COUNTS, interval, part);
	if (interval)
		profbuf_put_string(enc, "");
	else
		profbuf_put_raw(enc, coverage->layouts.data + object->layout_start,
				object->path_size);
	for (u32 i = 0; i < object->nr_counters; i++)
		profbuf_put_counter(enc, total[i] - (interval ? marked[i] : 0));
	profbuf_record_end(enc);
}

void profbuf_coverage_encode(struct profbuf_image *image, struct profbuf_encoder *enc, u32 interval)
{
	const struct profbuf_coverage *coverage = profbuf_coverage_of(image);
	struct profbuf_writer *writer = interval ? NULL : fast_writer(enc, coverage);

	for (u32 part = 0; coverage->can_tear && part < coverage->nr_objects; part++) {
		if (coverage->objects[part].can_tear)
			encode_holds(image, enc, interval, part);
	}
	for (u32 part = 0; part < coverage->nr_objects; part++) {
		const struct profbuf_covered_object *object = &coverage->objects[part];

		if (writer)
			profbuf_fast_encode(writer, &coverage->prefixes, &object->counts,
					    coverage->total + object->first_counter,
					    object->nr_counters);
		else if (has_counts(coverage, object, interval))
			encode_counts(image, enc, interval, part);
	}
}
