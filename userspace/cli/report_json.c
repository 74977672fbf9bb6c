// SPDX-License-Identifier: GPL-2.0
#include "cli/report_json.h"

static void add(json_t *list, json_t *item)
{
	if (json_array_append_new(list, item))
		must(NULL);
}

static json_t *with(json_t *object, const char *key, json_t *value)
{
	return must(json_object_set_new(object, key, value) ? NULL : object);
}

static json_t *named(const char *key, const char *text)
{
	return with(json_object(), key, text_json(text));
}

static json_t *with_tallies(json_t *object, const struct tally *tallies)
{
	for (int kind = 0; kind < POINT_KINDS; kind++)
		with(object, point_plurals[kind],
		     json_pack("{so so}", "hit", count_json(tallies[kind].hit), "total",
			       count_json(tallies[kind].total)));
	return object;
}

static json_t *coverage_json(const struct sources *sources)
{
	json_t *images = json_array();

	for (size_t i = 0; i < sources->image_count; i++) {
		const struct covered_image *image = &sources->images[i];
		json_t *files = json_array();

		for (size_t k = 0; k < image->count; k++)
			add(files, with_tallies(named("path", image->sources[k].path),
						image->sources[k].tallies));
		add(images,
		    with(with_tallies(named("name", image->name), image->tallies), "files", files));
	}
	return with(with_tallies(json_object(), sources->tallies), "images", images);
}

/* A time that was not measured is null, which is not the same as no time. */
static json_t *with_calls(json_t *object, const struct figures *figures)
{
	with(object, "calls", count_json(figures->calls));
	with(object, "self_ns", figures->timed ? count_json(figures->self) : json_null());
	return with(object, "total_ns", figures->timed ? count_json(figures->total) : json_null());
}

static json_t *with_figures(json_t *object, const struct profile *profile,
			    const struct figures *figures)
{
	with(with_calls(object, figures), "samples", count_json(figures->samples));
	return with(object, "sampled_ns",
		    count_json(profile_sampled_time(profile, figures->samples)));
}

static json_t *identity_json(const char *name, const char *image)
{
	return with(named("name", name), "image", image ? text_json(image) : json_null());
}

static json_t *neighbours_json(const struct summary *summary, const struct neighbours *neighbours,
			       bool callers)
{
	json_t *list = json_array();

	for (size_t i = 0; i < neighbours->count; i++) {
		const struct edge *edge = neighbours->list[i];
		const struct ranked *other =
			&summary->functions[callers ? edge->caller : edge->callee];

		add(list, with_calls(identity_json(other->name, other->image), &edge->figures));
	}
	return list;
}

static json_t *functions_json(const struct summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; i < summary->count; i++) {
		const struct ranked *function = summary->order[i];
		json_t *json = identity_json(function->name, function->image);

		with_figures(json, &summary->profile, function->figures);
		with(json, "callers", neighbours_json(summary, &function->callers, true));
		with(json, "callees", neighbours_json(summary, &function->callees, false));
		add(list, json);
	}
	return list;
}

static json_t *time_json(double nanoseconds)
{
	return count_json(whole_nanoseconds(nanoseconds));
}

static json_t *timer_json(const struct scope *scope)
{
	json_t *json = identity_json(scope->name, scope->build->name), *histogram = json_array();

	for (unsigned int i = 0; i < PROFBUF_BUCKETS; i++)
		add(histogram,
		    json_pack("{so so}", "below_ns",
			      i + 1 < PROFBUF_BUCKETS ? time_json(scope_bound(scope, i)) :
							json_null(),
			      "calls", count_json(scope->buckets[i])));
	with(json, "file", text_json(scope->file));
	with(json, "line", count_json(scope->line));
	with(json, "calls", count_json(scope->calls));
	with(json, "total_ns", count_json(scope->total));
	with(json, "least_ns", count_json(scope->least));
	with(json, "greatest_ns", count_json(scope->greatest));
	with(json, "cost_per_call_ns", time_json(scope->cost));
	return with(json, "histogram", histogram);
}

static json_t *hooks_json(const struct summary *summary)
{
	if (!summary->profile.sum.timed)
		return json_null();
	return json_pack("{so so so}", "calls", count_json(summary->timed_calls),
			 "cost_per_call_ns", time_json(summary->profile.graph.timing_cost),
			 "cost_ns", count_json(summary->hooks_time));
}

static json_t *losses_json(const struct selection *selection)
{
	json_t *list = json_array();

	for (size_t i = 0; i < selection->loss_count; i++)
		add(list, loss_json(&selection->losses[i]));
	return list;
}

static json_t *with_findings(json_t *object, const struct findings *findings)
{
	json_t *list = json_array();

	for (size_t i = 0; i < findings->count; i++)
		add(list, finding_json(&findings->list[i]));
	return with(object, "findings", list);
}

json_t *summary_json(const struct summary *summary, const struct findings *findings)
{
	static const char *const ranks[] = {
		[RANK_SELF] = "self_ns",
		[RANK_SAMPLES] = "samples",
		[RANK_CALLS] = "calls",
	};
	const struct profile *profile = &summary->profile;
	json_t *root = json_object(), *timers = json_array();

	for (size_t i = 0; i < profile->scopes.count; i++)
		add(timers, timer_json(summary->timers[i]));
	with(root, "coverage", coverage_json(&summary->sources));
	with(root, "totals", with_figures(json_object(), profile, &profile->sum));
	with(root, "sample_rate", count_json(profile->graph.rate));
	with(root, "hooks", hooks_json(summary));
	with(root, "ranked_by", json_string(ranks[summary->rank]));
	with(root, "functions", functions_json(summary));
	with(root, "timers", timers);
	with(root, "losses", losses_json(summary->selection));
	return with_findings(root, findings);
}

static json_t *point_json(const struct point *point, uint32_t bit)
{
	if (point->kind == POINT_FUNCTION)
		return text_json(point->name);
	if (point->kind == POINT_BRANCH)
		return json_pack("{so so}", "line", count_json(point->line), "branch",
				 count_json(point->index));
	return count_json(point->kind == POINT_LINE ? point->line : point->index + bit);
}

static json_t *points_json(const struct difference_set *set)
{
	json_t *json = json_object();

	for (int kind = 0; kind < POINT_KINDS; kind++)
		with(json, point_plurals[kind], json_array());
	for (size_t i = 0; i < set->count; i++) {
		const struct point *point = &set->points[i];

		for (uint32_t bit = 0; bit <= point->more; bit++)
			if (point->hit >> bit & 1)
				add(json_object_get(json, point_plurals[point->kind]),
				    point_json(point, bit));
	}
	return json;
}

static json_t *counts_json(const uint64_t *counts)
{
	json_t *json = json_object();

	for (int kind = 0; kind < POINT_KINDS; kind++)
		with(json, point_plurals[kind], count_json(counts[kind]));
	return json;
}

static json_t *coverage_changes_json(const struct comparison *comparison)
{
	json_t *files = json_array();

	for (size_t i = 0; i < comparison->file_count; i++) {
		const struct file_change *file = &comparison->files[i];

		add(files, json_pack("{so so so so}", "path", text_json(file->source->path),
				     "image", text_json(file->source->image), "gained",
				     points_json(&file->gained), "lost", points_json(&file->lost)));
	}
	return json_pack("{so so so}", "gained", counts_json(comparison->gained), "lost",
			 counts_json(comparison->lost), "files", files);
}

static const char *const side_names[SIDES] = { "before", "after" };

static json_t *changes_json(const struct comparison *comparison, const struct changes *changes)
{
	json_t *list = json_array();

	for (size_t i = 0; i < changes->count; i++) {
		json_t *json = identity_json(changes->list[i].name, changes->list[i].image);

		for (int side = 0; side < SIDES; side++) {
			const struct figures *figures = &changes->list[i].figures[side];

			with(json, side_names[side],
			     changes == &comparison->timers ?
				     json_pack("{so so}", "calls", count_json(figures->calls),
					       "total_ns", count_json(figures->total)) :
				     with_figures(json_object(), &comparison->sides[side]->profile,
						  figures));
		}
		add(list, json);
	}
	return list;
}

json_t *comparison_json(const struct comparison *comparison, const struct findings *findings)
{
	json_t *root = json_object();

	for (int side = 0; side < SIDES; side++) {
		const struct summary *summary = comparison->sides[side];

		with(root, side_names[side],
		     json_pack(
			     "{so so so}", "coverage",
			     with_tallies(json_object(), summary->sources.tallies), "totals",
			     with_figures(json_object(), &summary->profile, &summary->profile.sum),
			     "losses", losses_json(summary->selection)));
	}
	with(root, "coverage", coverage_changes_json(comparison));
	with(root, "functions", changes_json(comparison, &comparison->functions));
	with(root, "timers", changes_json(comparison, &comparison->timers));
	return with_findings(root, findings);
}
