// SPDX-License-Identifier: GPL-2.0
/*
 * Parses the commands that are written to the device as lines of text, for a target that has only
 * a shell. include/uapi/profbuf.h has their syntax.
 */
#include "io/io.h"

/* Returns "" at the end of the line. */
static char *next_word(char **line)
{
	if (!*line)
		return "";
	*line = skip_spaces(*line);
	return strsep(line, " \t");
}

static int parse_start(struct profbuf_request *request, char *line)
{
	int err = 0;

	for (char *word = next_word(&line); *word && !err; word = next_word(&line)) {
		if (!strcmp(word, "--calls")) {
			request->what |= PROFBUF_CALLS;
		} else if (!strcmp(word, "--samples")) {
			request->what |= PROFBUF_SAMPLES;
		} else if (!strcmp(word, "--waits")) {
			request->what |= PROFBUF_WAITS;
		} else if (!strcmp(word, "--rate")) {
			if (kstrtou32(next_word(&line), 10, &request->rate) || !request->rate)
				err = profbuf_refuse(request, -EINVAL, "--rate takes a number",
						     NULL);
		} else if (!strcmp(word, "--functions")) {
			word = next_word(&line);
			err = profbuf_request_add(request, PROFBUF_NAME_GLOB, word, strlen(word));
		} else if (!strcmp(word, "--latency")) {
			request->what |= PROFBUF_LATENCY;
			word = next_word(&line);
			err = profbuf_request_add(request, PROFBUF_NAME_LATENCY, word,
						  strlen(word));
		} else if (*word == '-') {
			err = profbuf_refuse(request, -EINVAL, "start has no such option", word);
		} else {
			err = profbuf_request_add(request, 0, word, strlen(word));
		}
	}
	return err;
}

static int mark(struct profbuf_request *request, const char *label)
{
	if (strlen(label) > PROFBUF_MAX_LABEL)
		return profbuf_refuse(request, -EINVAL,
				      "a label is at most " __stringify(PROFBUF_MAX_LABEL) " bytes",
				      NULL);
	return profbuf_command_mark(label);
}

static int run(struct profbuf_request *request, char *line)
{
	const char *name = next_word(&line);

	if (!strcmp(name, "start"))
		return parse_start(request, line) ?: profbuf_command_start(request);

	if (!strcmp(name, "mark"))
		return mark(request, line ? skip_spaces(line) : "");

	if (!strcmp(name, "reset") && !line)
		return profbuf_command_reset();

	if (!strcmp(name, "stop") && !line)
		profbuf_command_stop();
	else if (*name)
		return profbuf_refuse(
			request, -EINVAL,
			"unknown command; use start ARG..., stop, reset or mark LABEL", name);
	return 0;
}

/* A write can only return a number, so the reason goes to the kernel log. */
int profbuf_run_line(char *line)
{
	struct profbuf_request *request __free(kfree) = kzalloc(sizeof(*request), GFP_KERNEL);
	int err;

	if (!request)
		return -ENOMEM;
	err = run(request, strim(line));
	if (request->reason)
		pr_warn("%*pE\n", (int)strlen(request->error), request->error);
	return err;
}
