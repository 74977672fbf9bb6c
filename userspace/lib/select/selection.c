// SPDX-License-Identifier: GPL-2.0
/*
 * Applies the user's filter to a capture: judges each recording that it lets through, chooses
 * the totals or the labelled intervals, and has the builds and losses of those worked out.
 */
#include "lib/select/select.h"

/* The words of one kind in a filter, and which of them have matched. */
struct matcher {
	const char *noun;
	struct words words;
	bool (*means)(const char *word, const char *text);
	struct set matched;
};

struct selector {
	struct selection *selection;
	struct matcher recordings, labels, images, builds;
};

static bool accepts(struct matcher *matcher, const char *text)
{
	bool any = !matcher->words.count;

	for_each_value(word, matcher->words) {
		if (!matcher->means(word, text))
			continue;
		set_add(&matcher->matched, span_of(word));
		any = true;
	}
	return any;
}

/* Frees the matcher. Returns false, with a diagnostic, if a word has matched nothing. */
static bool finish_matcher(struct matcher *matcher)
{
	bool all = true;

	for_each_value(word, matcher->words) {
		if (set_has(&matcher->matched, span_of(word)))
			continue;
		diag_error("no %s matches '%s'; 'profbuf inspect' lists what the capture holds",
			   matcher->noun, word);
		all = false;
	}
	set_free(&matcher->matched);
	return all;
}

static struct selector selector_init(struct selection *selection, struct capture *capture,
				     const struct filter *filter)
{
	*selection = (struct selection){
		.capture = capture,
		.filter = *filter,
		.totals = !filter->intervals && !filter->labels.count,
	};
	return (struct selector){
		.selection = selection,
		.recordings = { "recording", filter->recordings, means_id },
		.labels = { "label", filter->labels, means_text },
		.images = { "image", filter->images, means_image },
		.builds = { "build", filter->builds, means_id },
	};
}

/* Returns false if the recording is not wanted. */
static bool add_recording(struct selector *selector, struct records records)
{
	struct recording recording = { records.items[0]->key.recording,
				       records.items[0]->anonymous };
	AUTO_FREE char *id = xasprintf("%016" PRIx64, recording.id);
	struct selection *selection = selector->selection;
	const struct seal *seal;
	bool wanted = false;

	if (!accepts(&selector->recordings, id))
		return false;
	recording.verdict = groups_judge(&recording.groups, records, selection->totals);
	recording.folded = groups_folded(recording.groups);
	seal = &recording.groups.items->seal;
	if (recording.folded && !selection->totals)
		diag_warning(
			"recording %s: %u of intervals 1 to %u were folded into the totals, and their labels are lost; use 'profbuf stream', or give profbuf.ko a larger %s",
			id, recording.folded, seal->first - 1,
			seal->flags & PROFBUF_SEAL_PANIC ? "panic_interval_bytes" :
							   "interval_bytes");

	for_each(group, recording.groups) {
		AUTO_FREE char *label = span_text(group->seal.label);

		group->chosen =
			selection->totals || (group->interval && accepts(&selector->labels, label));
		wanted |= group->chosen;
	}
	if (wanted)
		*append(selection->recordings) = recording;
	else
		free(recording.groups.items);
	return wanted;
}

static void add_spooled(void *context, struct capture *capture)
{
	struct selector *selector = context;
	struct selection *selection = selector->selection;
	struct selection alone = { .capture = capture, .totals = selection->totals };

	selection->bytes += capture->bytes;
	if (!add_recording(selector, capture->records))
		return;
	alone.recordings.items = array_last(selection->recordings);
	alone.recordings.count = 1;
	deltas_find(&alone);
	batch_store(selection, alone.recordings.items, capture);
	capture_free(&alone.deltas);
}

static void add_recordings(struct selector *selector, struct capture *capture)
{
	struct selection *selection = selector->selection;

	if (spool_size(capture)) {
		/* A batch costs some work for each object so far, so it must not be small. */
		selection->batch_size = capture->spool_at / 4;
		spool_visit(capture, add_spooled, selector);
		return;
	}
	selection->bytes = capture->bytes;
	capture_sort(capture);
	for_each_run(first, end, capture->records, records_compare_recordings)
		add_recording(selector, (struct records){ first, end - first });
	deltas_find(selection);
}

bool selection_wants(const struct selection *selection, const struct group *group,
		     const struct record *record)
{
	uint32_t type = record->key.type;

	if (type == PROFBUF_RECORD_LAYOUT || type == PROFBUF_RECORD_SYMBOLS ||
	    type == PROFBUF_RECORD_HOOKS)
		return true;
	if (!group_holds(group, record))
		return false;
	if (selection->totals)
		return !(record->flags & PROFBUF_HEAD_DETAIL);
	/* What the whole recording lost may be missing from any interval. */
	return group->chosen || (!group->interval && type == PROFBUF_RECORD_LOSSES);
}

/* Notes losses, and what each build has. Returns whether a chosen one got counters that can tear. */
static bool scan_group(struct selection *selection, const struct group *group)
{
	bool counters = false;

	for_each_value(record, group->records) {
		struct build *build = selection_build(selection, &record->key);
		uint32_t type = record->key.type;

		if (!selection_wants(selection, group, record))
			continue;
		if (type == PROFBUF_RECORD_LOSSES && (!build || build->chosen))
			losses_add(selection, record);
		if (!build)
			continue;
		build->has_figures |= type != PROFBUF_RECORD_SYMBOLS &&
				      type != PROFBUF_RECORD_IMAGE && type != PROFBUF_RECORD_LOSSES;
		build->can_tear |= type == PROFBUF_RECORD_LAYOUT && layout_can_tear(record);
		counters |= (type == PROFBUF_RECORD_COUNTS || type == PROFBUF_RECORD_HELD) &&
			    build->chosen && build->can_tear;
	}
	return counters;
}

static void scan_recording(struct selection *selection, struct recording *recording)
{
	enum verdict worst = VERDICT_COMPLETE;

	recording->consistent = true;
	for_each(group, recording->groups) {
		bool counters = scan_group(selection, group);

		if (!group->chosen)
			continue;
		worst = MAX(worst, group->verdict);
		if (!group->sealed_by || group->seal.flags & PROFBUF_SEAL_CONSISTENT)
			continue;
		if (group->seal.flags & PROFBUF_SEAL_PANIC)
			diag_note("recording %016" PRIx64 " ends where the target had crashed",
				  recording->id);
		recording->consistent &= !counters;
	}
	/* An interval that is whole is no worse for damage to another. */
	if (!selection->totals)
		recording->verdict = worst;
}

/* Derives all else from the recordings. Returns false if they hold too much. */
static bool arrange(struct selector *selector)
{
	struct selection *selection = selector->selection;

	builds_find(selection);
	if (selection->builds.count > MAX_IMAGES) {
		diag_error(
			"%zu builds of images are past the limit of %lu; choose with --recording",
			selection->builds.count, MAX_IMAGES);
		return false;
	}
	for_each(build, selection->builds)
		build->accepted = accepts(&selector->images, build->name) &&
				  accepts(&selector->builds, build->id);
	builds_attach_files(selection);
	builds_choose(selection);
	for_each_loaded(recording, selection)
		scan_recording(selection, recording);
	losses_finish(selection);
	return true;
}

bool selection_init(struct selection *selection, struct capture *capture,
		    const struct filter *filter)
{
	struct selector selector = selector_init(selection, capture, filter);
	bool good;

	add_recordings(&selector, capture);
	good = arrange(&selector);
	good &= finish_matcher(&selector.recordings);
	good &= finish_matcher(&selector.labels);
	good &= finish_matcher(&selector.images);
	good &= finish_matcher(&selector.builds);
	return good && (!filter->programs.count || selection_has_program(selection));
}

struct intervals selection_intervals(const struct selection *selection)
{
	struct intervals intervals = {};

	for_each(recording, selection->recordings)
		for_each(group, recording->groups)
			if (group->interval && group->chosen)
				*append(intervals) = (struct interval){ recording, group };
	return intervals;
}

void selection_narrow(struct selection *part, const struct selection *whole,
		      struct intervals intervals)
{
	struct selector selector = selector_init(part, whole->capture, &whole->filter);
	struct recording *copy = NULL;

	part->bytes = whole->bytes;
	part->batch_size = whole->batch_size;
	for_each(interval, intervals) {
		const struct recording *recording = interval->recording;

		if (!copy || copy->id != recording->id) {
			copy = append(part->recordings);
			*copy = *recording;
			copy->groups = (struct groups){};
			/* Interval 0 describes the images. */
			if (!recording->groups.items->interval)
				*append(copy->groups) = *recording->groups.items;
		}
		*append(copy->groups) = *interval->group;
	}
	arrange(&selector);

	/* It is enough that each word matched in the whole. */
	set_free(&selector.images.matched);
	set_free(&selector.builds.matched);
}

void selection_free(struct selection *selection)
{
	for_each(recording, selection->recordings)
		free(recording->groups.items);
	for_each(build, selection->builds) {
		free(build->name);
		free(build->id);
	}
	free(selection->recordings.items);
	free(selection->builds.items);
	free(selection->instances.items);
	free(selection->losses.items);
	capture_free(&selection->deltas);
	set_free(&selection->names);
}
