// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the files or the functions that a word means, among the sources that have coverage and
 * those that samples fell in, and reads their text.
 */
#include "lib/analysis/listing.h"

/* A file that the word might mean. */
struct candidate {
	struct listing listing; /* with no text yet; a range whose end is unknown ends at 0 */
	const char *path; /* as the compiler had it */
	char *found; /* where it is now, or NULL */
};

NAMED_ARRAY(candidates, struct candidate);

static char *real_path(const char *path, const struct source_choice *choice)
{
	AUTO_FREE char *remapped = path_remap(span_of(path), &choice->tree->remaps);

	return realpath(remapped, NULL);
}

/* -fdebug-prefix-map can make the path in the debug information a relative one. */
static struct candidate *find_covered(struct candidates candidates, const char *path,
				      const char *real)
{
	AUTO_FREE char *ending = xasprintf("/%s", path);
	struct candidate *best = NULL;

	for_each(one, candidates) {
		if (!one->listing.source || one->listing.sampled)
			continue;
		if (streq(one->path, path) || (real && one->found && streq(one->found, real)))
			return one;
		if (*path != '/' && ends_with(one->path, ending) &&
		    (!best || strlen(one->path) < strlen(best->path)))
			best = one;
	}
	return best;
}

static bool use_patterns(struct file_patterns patterns, const char *path)
{
	bool any = false;

	for_each(pattern, patterns)
		if (means_file(pattern->glob, path))
			any = pattern->used = true;
	return any;
}

static void add_sampled(struct candidates *candidates, const struct sampled_file *file,
			const char *root, const struct source_choice *choice)
{
	AUTO_FREE char *found = real_path(file->path, choice);
	struct candidate *covered = find_covered(*candidates, file->path, found);
	bool included = !choice->include.count || use_patterns(choice->include, file->path);
	const char *place;

	if (covered)
		covered->listing.sampled = file;
	if (use_patterns(choice->exclude, file->path) || !included || covered)
		return;
	found = found ?: find_ending(root, file->path, NULL, NULL);
	for_each(dir, choice->tree->build_dirs)
		found = found ?: find_ending(dir->path, file->path, NULL, NULL);
	place = found ?: file->path;
	*append(*candidates) = (struct candidate){
		{ xstrdup(path_within(place, root) ?: place), .sampled = file },
		file->path,
		found ? xstrdup(found) : NULL,
	};
}

static bool choose_files(struct candidates candidates, const char *word)
{
	AUTO_FREE char *real = realpath(word, NULL);
	bool any = false;

	for_each(one, candidates) {
		if (!means_file(word, one->path) && !means_file(word, one->listing.name) &&
		    !(real && one->found && streq(real, one->found)))
			continue;
		*append(one->listing.ranges) = (struct line_range){ 1, UINT32_MAX };
		any = true;
	}
	return any;
}

/* The compiler's copy "foo.isra.0" is part of "foo" in the source. */
static bool means_definition(const char *word, const struct definition *function)
{
	AUTO_FREE char *plain = xstrndup(function->name, strcspn(function->name, "."));

	return means_function(word, function->name, function->image) ||
	       means_function(word, plain, function->image);
}

static bool choose_functions(struct listing *listing, const char *word)
{
	if (listing->source)
		for_each(point, source_points(listing->source, POINT_FUNCTION))
			if (means_function(word, point->name, listing->source->image))
				*append(listing->ranges) =
					(struct line_range){ point->line, point->last_line };
	if (listing->sampled)
		for_each(function, listing->sampled->functions)
			if (means_definition(word, function))
				*append(listing->ranges) = (struct line_range){ function->line };
	return listing->ranges.count;
}

static size_t indent_of(struct span line)
{
	size_t indent = 0;

	while (indent < line.size && isspace(line.data[indent]))
		indent++;
	return indent;
}

static bool is_whole_function(struct span line)
{
	const uint8_t *open = memchr(line.data, '{', line.size);
	int depth = 0;

	for (const uint8_t *at = open; at && at < line.data + line.size; at++)
		depth += (*at == '{') - (*at == '}');
	return open && depth <= 0;
}

/*
 * Neither Clang's .gcno nor the debug information says where a function ends. Take the first
 * closing brace that is indented no further than the function's own first line.
 */
static uint32_t guess_last_line(struct span text, uint32_t first)
{
	uint32_t number = 0;
	struct span line;
	size_t outer = 0;

	while (span_next_line(&text, &line)) {
		size_t indent = indent_of(line);

		if (++number < first)
			continue;
		if (number == first)
			outer = indent;
		if (indent > outer || indent == line.size)
			continue;
		if (line.data[indent] == '}' || is_whole_function(line))
			break;
	}
	return number;
}

static int by_first_line(const void *left, const void *right)
{
	const struct line_range *a = left, *b = right;

	return cmp_int(a->first, b->first);
}

static void keep_longer(void *kept, void *other)
{
	struct line_range *a = kept, *b = other;

	a->last = MAX(a->last, b->last);
}

static bool is_newer(const char *path, const char *other)
{
	struct stat a, b;

	return !stat(path, &a) && !stat(other, &b) && is_earlier(b.st_mtim, a.st_mtim);
}

static bool read_unchecked(struct candidate *candidate)
{
	const char *problem = read_file(candidate->found, &candidate->listing.text);

	if (problem)
		diag_error("cannot read %s: %s", candidate->found, problem);
	return !problem;
}

/* False comes with an error. Without coverage there is no checksum, so the time must do. */
static bool read_text(struct candidate *candidate)
{
	struct listing *listing = &candidate->listing;

	if (!candidate->found)
		diag_error("cannot find %s; give the sources' folder with --root", listing->name);
	else if (listing->source && !source_read(listing->source, &listing->text))
		diag_error(
			"cannot show %s, because the counts are those of other text; build and test again",
			listing->name);
	else if (!listing->source && is_newer(candidate->found, listing->sampled->elf->path))
		diag_error(
			"%s is newer than %s, so the samples may not fit its lines; if the text is the same, touch the latter",
			listing->name, listing->sampled->elf->path);
	else
		return listing->source || read_unchecked(candidate);
	return false;
}

static void listing_free(struct listing *listing)
{
	free(listing->name);
	free(listing->ranges.items);
	buffer_free(&listing->text);
}

static void take_candidate(struct listings *listings, struct candidate *candidate)
{
	struct listing *listing = &candidate->listing;

	if (listing->ranges.count && read_text(candidate)) {
		array_merge(listing->ranges, by_first_line, keep_longer);
		for_each(range, listing->ranges)
			if (range->last < range->first)
				range->last =
					guess_last_line(buffer_span(&listing->text), range->first);
		*append(listings->list) = *listing;
	} else {
		listing_free(listing);
	}
	free(candidate->found);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct listing *)a)->name, ((const struct listing *)b)->name);
}

void listings_init(struct listings *listings, const char *word, const struct profile *profile,
		   const struct locator *locator, const struct source_choice *choice)
{
	AUTO_FREE struct candidates candidates = {};
	bool any;

	*listings = (struct listings){ .sampled = sampled_files_find(profile, locator),
				       .samples = profile->sum.samples };
	for_each(source, profile->sources.merged)
		if (!source->bare)
			*append(candidates) = (struct candidate){
				{ xstrdup(source->name), source },
				source->path,
				source->found ? xstrdup(source->found) : NULL,
			};
	for_each(file, listings->sampled)
		add_sampled(&candidates, file, profile->sources.root, choice);
	if (listings->samples && !locator->files.count)
		diag_note(
			"to see the samples of each line, give the module or the firmware with --elf");

	any = choose_files(candidates, word);
	if (!any)
		for_each(one, candidates)
			any |= choose_functions(&one->listing, word);
	if (!any)
		diag_error(
			"no source file or function with counts or samples matches '%s'; 'profbuf report --all' lists them",
			word);
	for_each(one, candidates)
		take_candidate(listings, one);
	array_sort(listings->list, by_name);
}

void listings_free(struct listings *listings)
{
	for_each(listing, listings->list)
		listing_free(listing);
	free(listings->list.items);
	sampled_files_free(&listings->sampled);
}
