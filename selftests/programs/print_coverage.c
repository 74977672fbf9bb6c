// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what lib/format/line_counts.c makes of each .gcda and the .gcno beside it, for
 * comparison with gcov. With $DAMAGE, it first reads both files cut at every byte
 * and with every byte changed, which is for the sanitizers to judge.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/analysis/analysis.h"

static void print(const struct line_counts *counts)
{
	for_each(flow, counts->functions)
		printf("%s %s %" PRId64 "\n", flow->function->source, flow->function->name,
		       flow->blocks.items[ENTRY_BLOCK].count);
	for_each(line, counts->lines) {
		printf("%s %u %" PRId64, line->source, line->number, line->count);
		for (size_t k = 0; k < line->branch_count; k++)
			printf(" %" PRId64, counts->branches.items[line->first_branch + k]);
		putchar('\n');
	}
}

static bool cover(struct span gcno_bytes, struct span gcda_bytes, bool quiet)
{
	struct checked_object checked = {};
	struct line_counts counts = {};
	struct gcda gcda;
	struct gcno gcno;
	bool good = gcno_parse(&gcno, gcno_bytes);

	good &= gcda_parse(&gcda, gcda_bytes);
	if (gcno.opened && gcda.opened) {
		check_object(&checked, &gcno, &gcda);
		good &= !line_counts_init(&counts, &gcno, &gcda);
	}
	if (good && !quiet)
		print(&counts);
	checked_object_free(&checked);
	line_counts_free(&counts);
	gcda_free(&gcda);
	gcno_free(&gcno);
	return good;
}

static void damage(struct span *files, int which)
{
	static const uint8_t masks[] = { 0x01, 0x04, 0x80, 0xff };
	struct span whole = files[which];
	uint8_t *copy = xcalloc(whole.size, 1);

	for (size_t at = 0; at < whole.size; at++) {
		/* A cut file ends where the memory does. */
		files[which] = (struct span){ memcpy(copy + whole.size - at, whole.data, at), at };
		cover(files[0], files[1], true);
		files[which] = (struct span){ memcpy(copy, whole.data, whole.size), whole.size };
		for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
			copy[at] = whole.data[at] ^ masks[i];
			cover(files[0], files[1], true);
		}
	}
	files[which] = whole;
	free(copy);
}

int main(int argc, char **argv)
{
	struct buffer gcno = {}, gcda = {};

	for (int i = 1; i < argc; i++) {
		char *path = must(path_to_gcno(argv[i]));
		struct span files[2];

		if (read_file(path, &gcno) || read_file(argv[i], &gcda))
			die("cannot read %s or %s", path, argv[i]);
		files[0] = (struct span){ gcno.data, gcno.size };
		files[1] = (struct span){ gcda.data, gcda.size };
		for (int which = 0; which < 2 && getenv("DAMAGE"); which++)
			damage(files, which);
		if (!cover(files[0], files[1], false))
			die("cannot use %s", argv[i]);
		free(path);
	}
	buffer_free(&gcno);
	buffer_free(&gcda);
	return 0;
}
