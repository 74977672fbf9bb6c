// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf extract: turns captures into the files that gcov, lcov and gprof read.
 */
#include "cli/input.h"

static struct extraction job = { .tree = &input.tree, .folder = "profbuf-out" };

static const struct cli_option options[] = {
	{ "-o, --output DIR", take_text, &job.folder, "where to write (default: profbuf-out)" },
	{ "--split", take_flag, &input.filter.intervals,
	  "write these for each label, in DIR/<label as an lcov test name>" },
	{ "--in-place", take_flag, &job.in_place,
	  "write each .gcda beside the .gcno whose stamp matches" },
	{ .more = input_options },
	{},
};

static void summarise(void)
{
	const char *plural = job.objects == 1 ? "" : "s";

	if (job.labels) {
		message("wrote %zu folder%s under %s, one for each label", job.labels,
			job.labels == 1 ? "" : "s", job.folder);
		return;
	}
	if (job.objects && job.in_place)
		message("wrote %zu .gcda file%s in the build tree", job.objects, plural);
	else if (job.objects)
		message("wrote %zu .gcda file%s under %s/gcda", job.objects, plural, job.folder);
	if (job.unpaired)
		message("wrote %zu more under %s/no-gcno, out of lcov's way", job.unpaired,
			job.folder);
	if (job.gmon)
		message("wrote %s/gmon.out and %s/symbols.elf", job.folder, job.folder);
}

static int run(struct words captures)
{
	bool written;
	int status;

	if (!*job.folder)
		usage_error("-o needs the name of a folder");
	if (job.in_place && input.filter.intervals)
		usage_error("--in-place has room for one result; use --label in place of --split");
	input_select(captures);
	written = extract(&job, &input.selection);
	status = input_finish();
	if (written && (job.objects || job.gmon || job.labels)) {
		summarise();
		return status;
	}
	if (!written || job.finder.unmatched || diagnostics.worst == DIAG_ERROR)
		die("nothing was written");
	message("nothing was written: the capture holds no counters, calls or samples");
	die("load a module built with 'profbuf build --coverage' after profbuf.ko, or use 'profbuf start'");
}

const struct command extract_command = {
	.name = "extract",
	.summary = "turn captures into .gcda files and gmon.out",
	.usage =
		"usage: profbuf extract [-o DIR] [OPTION...] [CAPTURE...]\n"
		"\n"
		"Write DIR/gcda/<object path>.gcda with the .gcno beside it, DIR/gmon.out and\n"
		"DIR/symbols.elf, in place of what an earlier run wrote there. A capture is binary,\n"
		"text or a console log; the default is standard input.\n",
	.options = options,
	.notes = EXIT_STATUS_NOTE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
