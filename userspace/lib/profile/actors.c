// SPDX-License-Identifier: GPL-2.0
/*
 * An actor is who ran some code: the tasks that have one name, or a kind of interrupt. This reads
 * actors from records, and applies the user's choice of tasks and contexts to them.
 */
#include <fnmatch.h>

#include "lib/profile/graph_builder.h"

const char *const context_names[PROFBUF_CONTEXTS] = { "task", "softirq", "interrupt" };

static bool means_task(const char *word, const char *task)
{
	return means_text(word, task) || !fnmatch(word, task, 0);
}

static bool is_wanted(struct graph_builder *builder, enum profbuf_context context, const char *task)
{
	const struct filter *filter = &builder->selection->filter;
	bool wanted = !filter->tasks.count;

	for_each_value(word, filter->tasks) {
		if (context != PROFBUF_CONTEXT_TASK || !means_task(word, task))
			continue;
		set_add(&builder->matched_tasks, span_of(word));
		wanted = true;
	}
	return wanted && (!filter->contexts || filter->contexts >> context & 1);
}

static char *make_name(uint64_t context, struct span task)
{
	if (context == PROFBUF_CONTEXT_TASK && task.size)
		return span_text(task);
	return xasprintf("<%s>", context_names[context]);
}

size_t actor_read(struct graph_builder *builder, struct cursor *cursor)
{
	uint64_t context = cursor_uint(cursor);
	struct span task = cursor_string(cursor);
	AUTO_FREE char *name = NULL;
	AUTO_FREE char *key = NULL;
	size_t index;

	if (!cursor_require(cursor, context < PROFBUF_CONTEXTS))
		return NO_ACTOR;
	name = make_name(context, task);
	if (!is_wanted(builder, context, name))
		return NO_ACTOR;
	key = xasprintf("%" PRIu64 "%s", context, name);
	index = set_intern(&builder->actors, span_of(key))->index;
	if (index == builder->graph->actors.count)
		*append(builder->graph->actors) = (struct actor){ context, xstrdup(name) };
	return index;
}

void actors_check_choice(const struct graph_builder *builder)
{
	const struct filter *filter = &builder->selection->filter;

	for_each_value(word, filter->tasks)
		if (!set_has(&builder->matched_tasks, span_of(word)))
			diag_error("no task matches '%s'; 'profbuf report' lists the tasks", word);
	if (filter_has_actors(filter))
		diag_note(
			"coverage, calls and scopes are not kept by task or context, so they are left out");
}
