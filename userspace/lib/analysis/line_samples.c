// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up a profile's samples by source file and line, through the debug information.
 */
#include "lib/analysis/listing.h"

struct sampling {
	struct sampled_files files;
	struct set paths; /* numbered as @files are */
};

static struct sampled_file *file_of(struct sampling *sampling, const struct function *function,
				    const char *name)
{
	const struct build *build = function->start.build;
	AUTO_FREE char *path = path_tidy(name);
	size_t index = set_intern(&sampling->paths, span_of(path))->index;

	if (index == sampling->files.count)
		*append(sampling->files) =
			(struct sampled_file){ xstrdup(path), build->elf ?: build->module };
	return &sampling->files.items[index];
}

static bool is_known(const struct source_line *line)
{
	return line->file && line->line && line->line <= UINT32_MAX;
}

/* A recursive function can be inlined into itself, and the sample must still count once. */
static bool is_repeat(struct inline_stack stack, const struct source_line *line)
{
	for (const struct source_line *inner = stack.items; inner < line; inner++)
		if (is_known(inner) && inner->line == line->line && streq(inner->file, line->file))
			return true;
	return false;
}

static void add_sample(struct sampling *sampling, const struct locator *locator,
		       const struct function *function, const struct sample *sample)
{
	CLEANUP(inline_stack_free)
	struct inline_stack stack = locator_find(locator, function, sample->offset);

	for_each(line, stack) {
		struct sampled_file *file;

		if (!is_known(line) || is_repeat(stack, line))
			continue;
		file = file_of(sampling, function, line->file);
		*append(file->lines) = (struct line_samples){ line->line, sample->count };
		if (line->first_line && line->first_line <= line->line)
			*append(file->functions) =
				(struct definition){ xstrdup(line->function),
						     function_image(function), line->first_line };
	}
}

static int by_line(const void *left, const void *right)
{
	const struct line_samples *a = left, *b = right;

	return cmp_int(a->line, b->line);
}

static void add_samples(void *kept, void *other)
{
	struct line_samples *sum = kept, *part = other;

	sum->count = add_saturating(sum->count, part->count);
}

static int definition_compare(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return cmp_int(a->line, b->line) ?: strcmp(a->name, b->name) ?: cmp_int(a->image, b->image);
}

static void drop_definition(void *kept, void *other)
{
	free(((struct definition *)other)->name);
}

struct sampled_files sampled_files_find(const struct profile *profile,
					const struct locator *locator)
{
	struct sampling sampling = {};

	for_each(sample, profile->graph.samples)
		add_sample(&sampling, locator, &profile->graph.functions.items[sample->function],
			   sample);
	for_each(file, sampling.files) {
		array_merge(file->lines, by_line, add_samples);
		array_merge(file->functions, definition_compare, drop_definition);
	}
	set_free(&sampling.paths);
	return sampling.files;
}

void sampled_files_free(struct sampled_files *files)
{
	for_each(file, *files) {
		for_each(function, file->functions)
			free(function->name);
		free(file->functions.items);
		free(file->lines.items);
		free(file->path);
	}
	free(files->items);
}

uint64_t samples_at(const struct sampled_file *file, uint32_t line)
{
	const struct line_samples key = { line };
	const struct line_samples *found = file ? array_find(file->lines, &key, by_line) : NULL;

	return found ? found->count : 0;
}
