// SPDX-License-Identifier: GPL-2.0
/*
 * The list of problems that a command has found in its input. Each text is kept once, and
 * the list has a limit, because a damaged capture can have a problem in every record.
 */
#include "lib/base/limits.h"

_Thread_local struct diagnostics diagnostics;

static void keep(enum severity severity, const char *text)
{
	const struct set_entry *entry = set_intern(&diagnostics.texts, span_of(text));

	if (entry->index < diagnostics.list.count)
		return;
	*append(diagnostics.list) = (struct diagnostic){ severity, (const char *)entry->key.data };
	diagnostics.bytes += entry->key.size;
}

void diagnose(enum severity severity, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;

	diagnostics.worst = MAX(diagnostics.worst, severity);
	if (diagnostics.bytes > MAX_DIAGNOSTIC_BYTES)
		return;
	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);
	keep(severity, text);
	if (diagnostics.bytes > MAX_DIAGNOSTIC_BYTES)
		keep(DIAG_NOTE, "there are over 4 MiB of messages, so any more are not shown");
}

struct diagnostics diagnostics_begin(void)
{
	struct diagnostics before = diagnostics;

	diagnostics = (struct diagnostics){};
	return before;
}

void diagnostics_end(struct diagnostics before, const char *prefix)
{
	struct diagnostics step = diagnostics;

	diagnostics = before;
	if (prefix) {
		diagnostics.worst = MAX(diagnostics.worst, step.worst);
		for_each(diagnostic, step.list)
			diagnose(diagnostic->severity, "%s%s", prefix, diagnostic->text);
	}
	set_free(&step.texts);
	free(step.list.items);
}

void diagnostics_clear(void)
{
	diagnostics_end((struct diagnostics){}, NULL);
}
