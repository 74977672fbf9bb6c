// SPDX-License-Identifier: GPL-2.0
/*
 * Writes coverage as an lcov tracefile, in the form that lcov 1 and 2 both read. Each test has a
 * record for each file that it reaches. A first record, with no test name, has all of the file's
 * points and whatever no test accounts for. So the records of a file add up to its totals.
 */
#include "lib/write/write.h"

struct lcov_record {
	FILE *out;
	const struct source *file;
	uint64_t *counts; /* for each of the file's points */
	struct point_list functions;
	ARRAY(uint32_t) lines; /* in order */
	struct hits hits;
};

static void put_line(FILE *out, const char *start, const char *text)
{
	AUTO_FREE char *printable = printable_utf8(text);

	fprintf(out, "%s%s\n", start, printable);
}

static uint64_t count_of(struct lcov_record *record, const struct point *point)
{
	return record->counts[point - record->file->points.items];
}

static uint64_t take_count(struct lcov_record *record, const struct point *point)
{
	record->hits.total[point->kind]++;
	record->hits.hit[point->kind] += count_of(record, point) > 0;
	return count_of(record, point);
}

static void write_sums(struct lcov_record *record, enum point_kind kind, const char *key)
{
	fprintf(record->out, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", key, record->hits.total[kind],
		key, record->hits.hit[kind]);
}

static void write_functions(struct lcov_record *record)
{
	for_each_value(function, record->functions) {
		fprintf(record->out, "FN:%u", function->line);
		put_line(record->out, ",", function->name);
	}
	for_each_value(function, record->functions) {
		fprintf(record->out, "FNDA:%" PRIu64, take_count(record, function));
		put_line(record->out, ",", function->name);
	}
	write_sums(record, POINT_FUNCTION, "FN");
}

/*
 * A dash says that the branch's line never ran. It also stands for 0 where another record has
 * a count, because lcov 2.5 stops with "invalid counts" when it adds a count to a 0.
 */
static void write_branches(struct lcov_record *record, uint32_t line)
{
	struct points own = source_points_at(record->file, POINT_LINE, line);

	for_each(branch, source_points_at(record->file, POINT_BRANCH, line)) {
		uint64_t count = take_count(record, branch);

		if (count || (!branch->count && own.count && count_of(record, own.items)))
			fprintf(record->out, "BRDA:%u,0,%u,%" PRIu64 "\n", line, branch->index,
				count);
		else
			fprintf(record->out, "BRDA:%u,0,%u,-\n", line, branch->index);
	}
}

static void write_conditions(struct lcov_record *record, uint32_t line)
{
	for_each(point, source_points_at(record->file, POINT_CONDITION, line))
		fprintf(record->out, "MCDC:%u,%u,%c,%" PRIu64 ",%u,%u\n", line,
			CONDITION_TERMS(point->index), CONDITION_IS_FALSE(point->index) ? 'f' : 't',
			take_count(record, point), CONDITION_TERM(point->index),
			CONDITION_TERM(point->index));
}

static int by_number(const void *a, const void *b)
{
	return cmp_int(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_point(struct lcov_record *record, const struct point *point)
{
	if (point->kind == POINT_FUNCTION)
		*append(record->functions) = point;
	else
		*append(record->lines) = point->line;
}

/* Leaves the record empty again. */
static void write_record(struct lcov_record *record, const char *test)
{
	array_merge(record->lines, by_number, NULL);
	put_line(record->out, "TN:", test);
	put_line(record->out, "SF:", record->file->name);
	write_functions(record);
	for_each_value(line, record->lines)
		write_branches(record, line);
	write_sums(record, POINT_BRANCH, "BR");
	for_each_value(line, record->lines)
		write_conditions(record, line);
	if (record->hits.total[POINT_CONDITION])
		write_sums(record, POINT_CONDITION, "MC");
	for_each_value(line, record->lines)
		for_each(point, source_points_at(record->file, POINT_LINE, line))
			fprintf(record->out, "DA:%u,%" PRIu64 "\n", line,
				take_count(record, point));
	write_sums(record, POINT_LINE, "L");
	fputs("end_of_record\n", record->out);
	record->functions.count = record->lines.count = 0;
	record->hits = (struct hits){};
}

static int by_test(const void *a, const void *b)
{
	return cmp_int(((const struct reach *)a)->test, ((const struct reach *)b)->test);
}

static int by_test_and_point(const void *left, const void *right)
{
	const struct reach *a = left, *b = right;

	return by_test(a, b) ?: cmp_int(a->point, b->point);
}

static void write_file(FILE *out, const struct sources *sources, const struct source *file)
{
	AUTO_FREE uint64_t *counts = xcalloc(file->points.count, sizeof(*counts));
	struct lcov_record record = { out, file, counts };
	AUTO_FREE struct reaches reaches = {};

	for_each(point, file->points) {
		counts[point - file->points.items] = point->count;
		add_point(&record, point);
	}
	for_each(reach, file->reaches)
		counts[reach->point] = sub_saturating(counts[reach->point], reach->count);
	write_record(&record, "");

	memset(counts, 0, file->points.count * sizeof(*counts));
	array_copy(reaches, file->reaches);
	array_sort(reaches, by_test_and_point);
	for_each_run(first, end, reaches, by_test) {
		for (const struct reach *reach = first; reach < end; reach++) {
			counts[reach->point] = reach->count;
			add_point(&record, &file->points.items[reach->point]);
		}
		write_record(&record, sources->tests.items[first->test].name);
		for (const struct reach *reach = first; reach < end; reach++)
			counts[reach->point] = 0;
	}
	free(record.functions.items);
	free(record.lines.items);
}

void lcov_write(const struct profile *profile, const struct locator *locator, FILE *out)
{
	for_each(file, profile->sources.merged)
		if (!file->bare)
			write_file(out, &profile->sources, file);
}
