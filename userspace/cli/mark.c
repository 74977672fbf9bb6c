// SPDX-License-Identifier: GPL-2.0
/*
 * profbuf mark: closes the open interval of the recording, and labels it.
 */
#include "cli/cli.h"
#include "lib/target/target.h"

void check_label(const char *label)
{
	if (strlen(label) > PROFBUF_MAX_LABEL)
		usage_error("a label is at most %d bytes, and this one has %zu", PROFBUF_MAX_LABEL,
			    strlen(label));
}

static int run(struct words operands)
{
	const char *label = operands.items[0] ?: "";

	if (operands.count > 1)
		usage_error("mark takes one label; put quotes around one that has spaces");
	check_label(label);
	return device_mark(device_open(O_WRONLY), label) ? EXIT_DONE : EXIT_FAILED;
}

const struct command mark_command = {
	.name = "mark",
	.summary = "close an interval, and give it a label",
	.usage = "usage: profbuf mark [--] [LABEL]\n"
		 "\n"
		 "Closes the interval that began at the last mark, or with the recording. LABEL\n"
		 "names what has just run, for 'profbuf extract --label' and '--split'. It is any\n"
		 "text of up to 255 bytes, and intervals with one label add up.\n",
	.max_operands = ANY_NUMBER,
	.run = run,
};
