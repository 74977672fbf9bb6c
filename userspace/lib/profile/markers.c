// SPDX-License-Identifier: GPL-2.0
/*
 * Obeys the comments by which lcov and gcovr leave code out, such as LCOV_EXCL_LINE and
 * GCOVR_EXCL_BR_START. As in those tools, the line that stops a region is not part of it.
 */
#include "lib/profile/gather.h"

#define INFIX "_EXCL_"

enum {
	WITHOUT_BRANCHES = 1,
	WITHOUT_LINE = 2,
	WITHOUT_FUNCTION = 4,
};

enum action {
	THIS_LINE,
	START,
	STOP,
};

static const struct marker {
	const char *word;
	uint8_t excludes;
	enum action action;
} markers[] = {
	{ "LINE", WITHOUT_LINE, THIS_LINE },
	{ "START", WITHOUT_LINE, START },
	{ "STOP", WITHOUT_LINE, STOP },
	{ "BR_LINE", WITHOUT_BRANCHES, THIS_LINE },
	{ "BR_START", WITHOUT_BRANCHES, START },
	{ "BR_STOP", WITHOUT_BRANCHES, STOP },
	{ "FUNCTION", WITHOUT_FUNCTION, THIS_LINE },
};

struct exclusions {
	ARRAY(uint8_t) lines; /* the flags of each, from a line 0 on */
	size_t started[WITHOUT_LINE + 1]; /* the line at which each kind of open region began */
};

static void exclude(struct exclusions *exclusions, size_t first, size_t end, uint8_t flags)
{
	for (size_t line = first; line < MIN(end, exclusions->lines.count); line++)
		exclusions->lines.items[line] |= flags;
}

static void obey(struct exclusions *exclusions, const struct marker *marker)
{
	size_t line = exclusions->lines.count - 1, *started;

	if (marker->action == THIS_LINE) {
		exclude(exclusions, line, line + 1, marker->excludes);
		return;
	}
	started = &exclusions->started[marker->excludes];
	if (marker->action == STOP && *started)
		exclude(exclusions, *started, line, marker->excludes);
	*started = marker->action == START ? *started ?: line : 0;
}

static void read_line(struct exclusions *exclusions, struct span line)
{
	AUTO_FREE char *text = span_text(line);

	for (char *at = text; (at = strstr(at, INFIX)); at += strlen(INFIX)) {
		AUTO_FREE char *before = xstrndup(at - MIN(at - text, 5), MIN(at - text, 5));

		if (!ends_with(before, "LCOV") && !ends_with(before, "GCOV") &&
		    !ends_with(before, "GCOVR"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(markers); i++)
			if (starts_with(at + strlen(INFIX), markers[i].word))
				obey(exclusions, &markers[i]);
	}
}

static uint8_t flags_of(const struct exclusions *exclusions, uint32_t line)
{
	return line < exclusions->lines.count ? exclusions->lines.items[line] : 0;
}

void markers_apply(struct source *source, struct span text)
{
	AUTO_FREE struct exclusions exclusions = {};
	struct span line;
	size_t kept = 0;

	if (!text.size || !memmem(text.data, text.size, INFIX, strlen(INFIX)))
		return;
	*append(exclusions.lines) = 0;
	while (span_next_line(&text, &line)) {
		*append(exclusions.lines) = 0;
		read_line(&exclusions, line);
	}
	for (size_t i = 0; i < ARRAY_SIZE(exclusions.started); i++)
		if (exclusions.started[i])
			diag_warning(
				"%s:%zu: this marker starts a region that never stops, so it is ignored",
				source->name, exclusions.started[i]);
	for_each(function, source_points(source, POINT_FUNCTION))
		if (flags_of(&exclusions, function->line) & WITHOUT_FUNCTION)
			exclude(&exclusions, function->line,
				MAX(function->line, function->last_line) + 1UL, WITHOUT_LINE);

	for_each(point, source->points) {
		bool branch = point->kind == POINT_BRANCH || point->kind == POINT_CONDITION;

		if (!(flags_of(&exclusions, point->line) &
		      (WITHOUT_LINE | (branch ? WITHOUT_BRANCHES : 0))))
			source->points.items[kept++] = *point;
	}
	source->points.count = source->merged = kept;
}
