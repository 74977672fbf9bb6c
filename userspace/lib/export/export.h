/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile in the formats of other tools. Documentation/reports.md says what each holds.
 */
#ifndef PROFBUF_EXPORT_H
#define PROFBUF_EXPORT_H

#include <stdio.h>

#include "lib/elf/locator.h"
#include "lib/model/profile.h"

struct export
{
	const struct selection *selection;
	const struct profile *profile;
	const struct locator *locator;
	const struct findings *findings;
};

void pprof_write(const struct export *export, FILE *out);
void callgrind_write(const struct export *export, FILE *out);

/* Numbers texts in the order of their first use. Starts as all zeros. */
struct names {
	void *tree;
	size_t count;
};

/* A text that is new gets the number @names->count, which then grows. */
size_t names_number(struct names *names, const char *text);
void names_free(struct names *names);

/* As put_text() would write it, but in UTF-8 whatever the locale. The caller frees it. */
char *export_text(const char *text);

#endif
