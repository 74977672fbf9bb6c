// SPDX-License-Identifier: GPL-2.0
/*
 * Writes folded stacks, for flamegraph.pl and speedscope. Each line has the names of one stack with
 * ';' between them, and then a space and its nanoseconds.
 */
#include "lib/analysis/tallies.h"
#include "lib/write/write.h"

struct folded_line {
	char *stack;
	uint64_t time;
};

struct folded {
	const struct profile *profile;
	const struct locator *locator;
	struct set places;
	ARRAY(char *) names; /* for each of those, with its inlined functions */
	ARRAY(struct folded_line) lines;
};

/* Whether UTF-8 text starts with one of Unicode's other spaces, which Perl's \s matches too. */
static bool is_wide_space(const char *text)
{
	static const char *const spaces[] = { "\u00a0", "\u1680", "\u202f", "\u205f", "\u3000" };

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		if (starts_with(text, spaces[i]))
			return true;
	return strncmp(text, "\u2000", 3) >= 0 && strncmp(text, "\u200a", 3) <= 0;
}

/*
 * The format has no quoting, so its own marks get the escapes that control characters have.
 * flamegraph.pl takes a space and a number at the end of a name for a second count.
 */
static void put_name(FILE *out, const char *name)
{
	AUTO_FREE char *text = printable_utf8(name && *name ? name : "<unknown>");

	for (const char *at = text; *at; at++) {
		bool before_number = !at[1] || !isascii(at[1]) || isdigit(at[1]);

		if (is_wide_space(at)) {
			fprintf(out, "\\x%02x", (unsigned char)*at);
			while ((at[1] & 0xc0) == 0x80)
				fprintf(out, "\\x%02x", (unsigned char)*++at);
		} else if (*at == ';' || (*at == ' ' && before_number)) {
			fprintf(out, "\\x%02x", *at);
		} else {
			fputc(*at, out);
		}
	}
}

/* Each of them follows a ';'. */
static const char *names_at(struct folded *writer, const struct place *place)
{
	const struct function *function = &writer->profile->graph.functions.items[place->function];
	const uint64_t key[] = { place->function, place->offset, place->whole };
	size_t index = set_intern(&writer->places, span_of_value(key))->index;

	if (index == writer->names.count) {
		CLEANUP(inline_stack_free)
		struct inline_stack stack = place_lines(writer->locator, function, place);
		struct buffer text = {};
		FILE *out = buffer_open(&text);

		for (size_t i = stack.count; i--;) {
			fputc(';', out);
			put_name(out, demangled(stack.items[i].function ?: ""));
		}
		buffer_close(out);
		*append(writer->names) = (char *)text.data;
	}
	return writer->names.items[index];
}

static void add_line(struct folded *writer, const struct tally *tally, enum figure figure,
		     const char *ending)
{
	const struct actor *actor = tally_actor(writer->profile, tally);
	AUTO_FREE struct places places = {};
	struct buffer text = {};
	FILE *out;

	if (!tally->values[figure])
		return;
	places = tally_places(writer->profile, tally);
	out = buffer_open(&text);
	put_name(out, actor ? actor->name : NO_STACK_NAME);
	for (size_t i = places.count; i--;)
		fputs(names_at(writer, &places.items[i]), out);
	fputs(ending, out);
	buffer_close(out);
	*append(writer->lines) = (struct folded_line){ (char *)text.data, tally->values[figure] };
}

static int by_stack(const void *left, const void *right)
{
	return strcmp(((const struct folded_line *)left)->stack,
		      ((const struct folded_line *)right)->stack);
}

static void add_time(void *kept, void *other)
{
	struct folded_line *sum = kept, *line = other;

	sum->time = add_saturating(sum->time, line->time);
	free(line->stack);
}

/* Samples and measured time are two views of the same time, so a file has only one of them. */
static enum figure running_figure(const struct profile *profile)
{
	if (profile_running_measure(profile) == TIMED)
		return FIGURE_SELF;
	return costs_time(&profile->stack_costs, SAMPLED) || profile->sum.samples ? FIGURE_CPU :
										    FIGURE_SELF;
}

void folded_write(const struct profile *profile, const struct locator *locator, bool waiting,
		  FILE *out)
{
	AUTO_FREE struct tallies tallies = tallies_find(profile);
	struct folded writer = { profile, locator };

	for_each(tally, tallies) {
		if (waiting) {
			add_line(&writer, tally, FIGURE_BLOCKED, ";<blocked>");
			add_line(&writer, tally, FIGURE_RUNNABLE, ";<runnable>");
		} else {
			add_line(&writer, tally, running_figure(profile), "");
		}
	}
	array_merge(writer.lines, by_stack, add_time);
	for_each(line, writer.lines) {
		fprintf(out, "%s %" PRIu64 "\n", line->stack, line->time);
		free(line->stack);
	}
	for_each_value(names, writer.names)
		free(names);
	free(writer.names.items);
	free(writer.lines.items);
	set_free(&writer.places);
}
