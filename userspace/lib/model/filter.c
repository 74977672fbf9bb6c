// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/model/filter.h"

bool means_id(const char *word, const char *id)
{
	return !strncasecmp(word, id, strlen(word));
}

struct matcher matcher_init(const struct words *words,
			    bool (*means)(const char *word, const char *text))
{
	return (struct matcher){ words, means, xcalloc(words->count, sizeof(bool)) };
}

bool matcher_accepts(struct matcher *matcher, const char *text)
{
	bool any = !matcher->words->count;

	for (size_t i = 0; i < matcher->words->count; i++)
		if (matcher->means(matcher->words->list[i], text))
			any = matcher->used[i] = true;
	return any;
}

bool matcher_finish(struct matcher *matcher, const char *noun, struct findings *findings)
{
	bool all = true;

	for (size_t i = 0; i < matcher->words->count; i++) {
		if (matcher->used[i])
			continue;
		findings_add(findings, FINDING_PARTIAL,
			     "no %s matches '%s'; 'profbuf inspect' lists what the capture holds",
			     noun, matcher->words->list[i]);
		all = false;
	}
	free(matcher->used);
	return all;
}
