// SPDX-License-Identifier: GPL-2.0
/*
 * Shows, for people and as JSON, how the tasks of an RTOS shared the processor.
 */
#include "lib/write/write.h"

void document_add_tasks(struct document *document, const struct profile *profile, size_t limit)
{
	struct table *table = document_add_table(document, "Tasks by time", "task");
	size_t count = table_fit(table, profile->tasks.count, limit);
	bool several_images = profile->selection->builds.count > 1, sampled = false;
	uint64_t time = 0;

	for_each(task, profile->tasks) {
		time = add_saturating(time, task->time);
		sampled |= task->samples > 0;
	}
	for (size_t i = 0; i < count; i++) {
		const struct task *task = &profile->tasks.items[i];

		table_add_row(table, task->name, several_images ? task->build->name : NULL);
		table_set(table, "share", share_cell(task->time, time));
		table_set(table, "time", time_cell((double)task->time));
		if (sampled)
			table_set(table, "samples", count_cell(task->samples));
		table_set(table, "switches", count_cell(task->switches));
	}
}

void json_add_tasks(json_t *root, const struct tasks *tasks)
{
	json_t *list = json_add_array(root, "tasks");

	for_each(task, *tasks) {
		json_t *json = json_add_object(list, NULL);

		json_add_text(json, "name", task->name);
		json_add_text(json, "image", task->build->name);
		json_add_count(json, "time_ns", task->time);
		json_add_count(json, "samples", task->samples);
		json_add_count(json, "switches", task->switches);
	}
}
