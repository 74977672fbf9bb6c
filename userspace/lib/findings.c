// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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

void findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		free(findings->list[i].text);
	free(findings->list);
	*findings = (struct findings){};
}
