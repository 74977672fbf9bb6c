// SPDX-License-Identifier: GPL-2.0
/*
 * Function coverage of modules that have no counters. The target lists the functions whose calls
 * it counts, and those that the call graph does not have were never called.
 */
#include "lib/profile/profile.h"

/* One symbol of a function: the function itself, or a copy or piece such as foo.isra.0. */
struct piece_of_code {
	struct symbol symbol;
	bool hooked, ran;
};

NAMED_ARRAY(code, struct piece_of_code);

/* What the records of one build say. */
struct hook_list {
	struct symbols symbols;
	bool partial; /* some functions that could have been counted are missing */
	bool has_counters;
};

static void read_hooks(struct hook_list *list, const struct build *build,
		       const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);

	symbols_read(&list->symbols, build, &cursor);
	list->partial |= cursor.bad;
	if (cursor.bad)
		diag_error("%s: a malformed list of hooked functions is left out", build->name);
}

/* ftrace refuses most of a stripped module's functions, and a share of the rest would mislead. */
static bool tells_of_refusals(const struct record *record)
{
	struct cursor cursor = cursor_of(record->payload);

	return record->key.type == PROFBUF_RECORD_LOSSES &&
	       cursor_uint(&cursor) == PROFBUF_LOSS_UNHOOKED;
}

static void read_lists(struct hook_list *lists, const struct selection *selection,
		       struct set *names)
{
	for_each_batch(batch, selection) {
		for_each(build, selection->builds) {
			struct hook_list *list = &lists[build - selection->builds.items];

			for_each_value(record, build->records) {
				list->has_counters |= record->key.type == PROFBUF_RECORD_LAYOUT;
				list->partial |= tells_of_refusals(record);
				if (record->key.type == PROFBUF_RECORD_HOOKS && build->profiled)
					read_hooks(list, build, record);
			}
			symbols_merge(&list->symbols, names);
		}
	}
}

/* Whether a function could have been called and still be missing from the graph. */
static bool may_lack_calls(const struct call_graph *graph, const struct selection *selection)
{
	bool lost = graph->partial;

	for_each(loss, selection->losses)
		lost |= loss->cause == PROFBUF_LOSS_CALLS || loss->cause == PROFBUF_LOSS_UNRECORDED;
	for_each(recording, selection->recordings)
		lost |= recording->verdict != VERDICT_COMPLETE;
	return lost;
}

static int by_build(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return cmp_int((uintptr_t)a->start.build, (uintptr_t)b->start.build);
}

/* Equal means that the two share an address. */
static int by_extent(const void *left, const void *right)
{
	const struct function *a = left, *b = right;
	int order = location_compare(&a->start, &b->start);

	if (a->start.build != b->start.build || a->start.section != b->start.section)
		return order;
	if (order < 0)
		return b->start.offset - a->start.offset < a->size ? 0 : -1;
	return a->start.offset - b->start.offset >= b->size;
}

/*
 * Init functions count only if the kernel was seen to call one. Otherwise the module was loaded
 * before the recording, or outside the chosen intervals.
 */
static bool saw_init(struct functions seen)
{
	for_each(function, seen)
		for_each_value(call, function->callers)
			if (function->start.section == PROFBUF_SECTION_INIT &&
			    call->caller->start.build != function->start.build)
				return true;
	return false;
}

/* An interval does not say whether calls were on, unless it has one that was not merely timed. */
static bool saw_call(struct functions seen)
{
	for_each(function, seen)
		if (function->figures.calls && !function->figures.timed)
			return true;
	return false;
}

static int holds_address(const void *key, const void *item)
{
	const struct elf_symbol *function = item;
	uint64_t address = *(const uint64_t *)key;

	return address < function->address ? -1 : address - function->address >= function->size;
}

/* Gives a hook in a stripped module the name and the extent that the original .ko has for it. */
static void name_from_file(struct symbol *hook, struct placements placements)
{
	for_each(place, placements) {
		uint64_t offset = hook->start.offset - place->start.offset;
		uint64_t address = place->section->address + offset;
		const struct elf_symbol *function;

		if (place->start.build != hook->start.build ||
		    place->start.section != hook->start.section || offset >= place->section->size)
			continue;
		function =
			array_find(hook->start.build->module->functions, &address, holds_address);
		if (function) {
			hook->start.offset -= address - function->address;
			hook->size = function->size;
			hook->name = span_of(function->name);
		}
		return;
	}
}

/* Without what the compiler adds after a dot, or what a report adds to tell equal names apart. */
static struct span source_name(struct span name)
{
	size_t size = 0;

	while (size < name.size && !strchr(".@", name.data[size]))
		size++;
	return (struct span){ name.data, size ?: name.size };
}

static int by_source_name(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (!a->name.size && !b->name.size)
		return location_compare(&a->start, &b->start);
	return span_compare(source_name(a->name), source_name(b->name));
}

static int by_symbol(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = by_source_name(a, b) ?: span_compare(a->name, b->name);

	return order ?: location_compare(&a->start, &b->start);
}

static void merge_pieces(void *kept, void *other)
{
	((struct piece_of_code *)kept)->hooked |= ((struct piece_of_code *)other)->hooked;
	((struct piece_of_code *)kept)->ran |= ((struct piece_of_code *)other)->ran;
}

/* A sample or a call from a function shows that it ran, even if it was entered before the start. */
static struct code list_code(struct symbols hooks, struct functions seen,
			     struct placements placements)
{
	bool with_init = saw_init(seen);
	struct code code = {};

	for_each(hook, hooks) {
		struct function key;

		if (hook->start.section == PROFBUF_SECTION_INIT && !with_init)
			continue;
		if (!hook->name.size)
			name_from_file(hook, placements);
		key = (struct function){ hook->start, hook->size };
		*append(code) = (struct piece_of_code){ *hook, .hooked = true,
							.ran = array_find(seen, &key, by_extent) };
	}
	/* foo.cold has no hook, and can run only as a part of foo. */
	for_each(function, seen)
		if (function->named && strstr(function->name, ".cold"))
			*append(code) = (struct piece_of_code){
				{ function->start, function->size, span_of(function->name) },
				.ran = true,
			};
	array_merge(code, by_symbol, merge_pieces);
	return code;
}

/* foo.part.0 is only the rest of foo, whose beginning may have been inlined and may have run. */
static char *name_of(struct code pieces, bool ambiguous)
{
	const struct symbol *first = &pieces.items->symbol;
	struct span name = first->name;

	if (!name.size)
		return location_name(&first->start);
	if (ambiguous)
		return xasprintf("%.*s+0x%" PRIx64, (int)name.size, name.data, first->start.offset);
	for_each(piece, pieces)
		if (!memmem(piece->symbol.name.data, piece->symbol.name.size, ".part.",
			    strlen(".part.")))
			name = source_name(name);
	return span_text(name);
}

static void add_function(struct called_image *image, struct code pieces, bool ambiguous)
{
	bool hooked = false, ran = false;
	uint64_t size = 0;

	for_each(piece, pieces) {
		hooked |= piece->hooked;
		ran |= piece->ran;
		if (piece->symbol.name.size)
			size = add_saturating(size, piece->symbol.size);
	}
	if (!hooked)
		return;
	image->total++;
	image->hit += ran;
	if (!ran)
		*append(image->missed) = (struct uncalled){ name_of(pieces, ambiguous), size };
}

/* Several files may each have a static function of one name. Then each symbol stands alone. */
static bool is_ambiguous(struct code pieces)
{
	for (size_t i = 1; i < pieces.count; i++)
		if (!span_compare(pieces.items[i - 1].symbol.name, pieces.items[i].symbol.name))
			return true;
	return false;
}

static int largest_first(const void *left, const void *right)
{
	const struct uncalled *a = left, *b = right;

	return cmp_int(b->size, a->size) ?: strcmp(a->name, b->name);
}

static void add_image(struct call_coverage *coverage, const struct build *build, struct code code)
{
	struct called_image image = { build->name };

	for_each_run(first, end, code, by_source_name) {
		struct code pieces = { first, end - first };

		if (is_ambiguous(pieces))
			for_each(piece, pieces)
				add_function(&image, (struct code){ piece, 1 }, true);
		else
			add_function(&image, pieces, false);
	}
	array_sort(image.missed, largest_first);
	coverage->hit += image.hit;
	coverage->total += image.total;
	if (image.total)
		*append(coverage->images) = image;
	free(code.items);
}

void call_coverage_init(struct call_coverage *coverage, const struct call_graph *graph,
			const struct selection *selection)
{
	AUTO_FREE struct hook_list *lists = xcalloc(selection->builds.count, sizeof(*lists));
	bool lost = may_lack_calls(graph, selection);
	CLEANUP(set_free) struct set names = {};

	*coverage = (struct call_coverage){};
	read_lists(lists, selection, &names);
	for_each(build, selection->builds) {
		const struct hook_list *list = &lists[build - selection->builds.items];
		const struct function key = { .start.build = build };
		AUTO_FREE struct symbols hooks = list->symbols;
		struct functions seen;

		if (!hooks.count || list->has_counters)
			continue;
		array_range(seen, graph->functions, &key, by_build);
		if (lost || list->partial || (!selection->totals && !saw_call(seen)))
			*append(coverage->unknown) = build->name;
		else
			add_image(coverage, build, list_code(hooks, seen, graph->placements));
	}
}

void call_coverage_free(struct call_coverage *coverage)
{
	for_each(image, coverage->images) {
		for_each(function, image->missed)
			free(function->name);
		free(image->missed.items);
	}
	free(coverage->images.items);
	free(coverage->unknown.items);
}
