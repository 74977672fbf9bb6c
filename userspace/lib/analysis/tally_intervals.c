// SPDX-License-Identifier: GPL-2.0
/*
 * Divides the tallies of a profile among the labels of its intervals. Each label gets a profile of its
 * own, and can only take from the whole what that holds. So nothing is counted twice, and whatever
 * is in an open or a folded interval stays behind with no label.
 */
#include "lib/analysis/tallies.h"

/* What it costs to pass over a record, beside its bytes. */
#define RECORD_WEIGHT 256

/* Gives a number to each thing that a tally can be about, which is the same in every profile. */
struct numbering {
	struct set *known;
	const struct profile *profile;
	uint64_t *builds, *actors, *frames;
};

static uint64_t number_text(struct set *known, char *text)
{
	AUTO_FREE char *key = text;

	return set_intern(known, span_of(key))->index;
}

static uint64_t number_place(const struct numbering *numbering, uint64_t context, size_t function,
			     uint64_t offset)
{
	const struct location *start = &numbering->profile->graph.functions.items[function].start;
	const struct build *builds = numbering->profile->selection->builds.items;
	uint64_t build = start->build ? numbering->builds[start->build - builds] : UINT64_MAX;
	/* The first word keeps it apart from any text. */
	const uint64_t key[] = { 0, context, build, start->section, offset };

	return set_intern(numbering->known, span_of_value(key))->index;
}

static void numbering_init(struct numbering *numbering, struct set *known,
			   const struct profile *profile)
{
	const struct selection *selection = profile->selection;
	const struct call_graph *graph = &profile->graph;

	*numbering = (struct numbering){
		.known = known,
		.profile = profile,
		.builds = xcalloc(selection->builds.count, sizeof(uint64_t)),
		.actors = xcalloc(graph->actors.count, sizeof(uint64_t)),
		.frames = xcalloc(graph->frames.count, sizeof(uint64_t)),
	};
	for_each(build, selection->builds)
		numbering->builds[build - selection->builds.items] =
			number_text(known, xasprintf("build %s %s", build->id, build->name));
	for_each(actor, graph->actors)
		numbering->actors[actor - graph->actors.items] =
			number_text(known, xasprintf("actor %u %s", actor->context, actor->name));
	for_each(frame, graph->frames)
		numbering->frames[frame - graph->frames.items] =
			number_place(numbering,
				     frame->parent == NO_FRAME ? numbering->actors[frame->actor] :
								 numbering->frames[frame->parent],
				     frame->function, frame->offset);
}

static void numbering_free(struct numbering *numbering)
{
	free(numbering->builds);
	free(numbering->actors);
	free(numbering->frames);
}

static uint64_t number_tally(const struct numbering *numbering, const struct tally *tally)
{
	const struct profile *profile = numbering->profile;
	AUTO_FREE struct places places = {};
	uint64_t number;

	if (tally->kind == TALLY_STACK)
		return numbering->frames[tally->index];
	if (tally->kind == TALLY_SCOPE) {
		const struct scope *scope = &profile->scopes.items[tally->index];

		return number_text(numbering->known,
				   xasprintf("scope %" PRIu64 " %s/%s/%s", scope->line,
					     scope->build->name, path_base_name(scope->file),
					     scope->name));
	}
	places = tally_places(profile, tally);
	number = UINT64_MAX - tally->kind;
	for_each(place, places)
		number = number_place(numbering, number, place->function, place->offset);
	return number;
}

struct numbered_tally {
	uint64_t number;
	size_t index;
};

struct splitter {
	struct tallies *tallies;
	const struct profile *profile;
	struct set known;
	ARRAY(struct numbered_tally) wholes; /* by number */
};

static int by_number(const void *left, const void *right)
{
	return cmp_int(((const struct numbered_tally *)left)->number,
		       ((const struct numbered_tally *)right)->number);
}

static void move_share(struct splitter *splitter, size_t index, const struct tally *part,
		       const char *label)
{
	struct tally *whole = &splitter->tallies->items[index], share = *whole;

	share.interval = label;
	memcpy(share.values, part->values, sizeof(share.values));
	/* The label's own recordings may have a lower rate. */
	share.values[FIGURE_SAMPLES] = samples_in(splitter->profile, part->values[FIGURE_CPU]);
	for (enum figure figure = 0; figure < FIGURES; figure++) {
		share.values[figure] = MIN(share.values[figure], whole->values[figure]);
		whole->values[figure] -= share.values[figure];
	}
	*append(*splitter->tallies) = share;
}

static void split_off(struct splitter *splitter, const struct selection *selection,
		      const char *label)
{
	AUTO_FREE struct tallies tallies = {};
	struct numbering numbering;
	struct profile profile;

	profile_init(&profile, selection, NULL);
	numbering_init(&numbering, &splitter->known, &profile);
	tallies = tallies_find(&profile);
	for_each(tally, tallies) {
		const struct numbered_tally wanted = { number_tally(&numbering, tally) };
		const struct numbered_tally *whole =
			array_find(splitter->wholes, &wanted, by_number);

		if (whole)
			move_share(splitter, whole->index, tally, label);
	}
	numbering_free(&numbering);
	profile_free(&profile);
}

/* Interval 0 describes the images, so it is read again for each label. */
static bool is_affordable(const struct selection *selection)
{
	uint64_t cost = 0;

	for_each_loaded(recording, selection) {
		uint64_t size = 0;

		for_each_value(record, recording->groups.items->records)
			size += RECORD_WEIGHT + record->payload.size;
		for_each(group, recording->groups)
			cost += group->chosen && group->seal.label.size ? size : 0;
	}
	return cost <= allowed_split_bytes(selection->bytes);
}

static void split_by_labels(struct splitter *splitter, struct set *texts)
{
	const struct selection *selection = splitter->profile->selection;
	struct filter filter = selection->filter;
	struct selection intervals, part;
	struct labels labels;

	filter.intervals = true;
	selection_init(&intervals, selection->capture, &filter);
	labels_init(&labels, &intervals);
	for_each(label, labels.list) {
		if (!*label->text)
			continue;
		selection_narrow(&part, &intervals, label->intervals);
		split_off(splitter, &part,
			  (const char *)set_intern(texts, span_of(label->text))->key.data);
		selection_free(&part);
	}
	labels_free(&labels);
	selection_free(&intervals);
}

static bool has_labels(const struct selection *selection)
{
	for_each(recording, selection->recordings)
		for_each(group, recording->groups)
			if (group->seal.label.size)
				return true;
	return false;
}

void tallies_split(struct tallies *tallies, const struct profile *profile, struct set *labels)
{
	struct splitter splitter = { tallies, profile };
	struct numbering numbering;
	struct diagnostics before;

	if (!tallies->count || !has_labels(profile->selection))
		return;
	if (!is_affordable(profile->selection)) {
		diag_warning(
			"the intervals are past the limit for a capture of this size, so their labels are left out; choose some with --label");
		return;
	}
	numbering_init(&numbering, &splitter.known, profile);
	for (size_t i = 0; i < tallies->count; i++)
		*append(splitter.wholes) =
			(struct numbered_tally){ number_tally(&numbering, &tallies->items[i]), i };
	numbering_free(&numbering);
	array_sort(splitter.wholes, by_number);

	/* The whole has reported what is wrong with the figures. */
	before = diagnostics_begin();
	split_by_labels(&splitter, labels);
	diagnostics_end(before, NULL);
	set_free(&splitter.known);
	free(splitter.wholes.items);
}
