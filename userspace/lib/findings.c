// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/alloc.h"
#include "lib/findings.h"

void findings_add(struct findings *findings, enum severity severity, const char *format, ...)
{
	struct finding *finding = append(findings->list, findings->count);
	va_list args;

	va_start(args, format);
	if (vasprintf(&finding->text, format, args) < 0)
		must(NULL);
	va_end(args);
	finding->severity = severity;
	if (severity > findings->worst)
		findings->worst = severity;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

void findings_drop_repeats(struct findings *findings)
{
	void *seen = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < findings->count; i++) {
		struct finding finding = findings->list[i];

		if (!tfind(finding.text, &seen, by_text)) {
			must(tsearch(must(strdup(finding.text)), &seen, by_text));
			findings->list[kept++] = finding;
		} else {
			free(finding.text);
		}
	}
	findings->count = kept;
	tdestroy(seen, free);
}

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->list[i].text);
	free(findings->list);
	*findings = (struct findings){};
}
