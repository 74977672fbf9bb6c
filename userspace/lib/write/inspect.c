// SPDX-License-Identifier: GPL-2.0
/*
 * What "profbuf inspect" prints, as text and as JSON: the recordings, intervals, images and
 * objects of a selection, and what instrumentation costs a firmware.
 */
#include "lib/write/write.h"

/* On a serial line, with a start bit and a stop bit. */
#define BITS_IN_BYTE 10

static uint32_t last_snapshot(const struct recording *recording)
{
	uint32_t last = 0;

	for_each(group, recording->groups)
		last = MAX(last, group->snapshot);
	return last;
}

static bool crashed(const struct recording *recording)
{
	return recording->groups.items->seal.flags & PROFBUF_SEAL_PANIC;
}

/* The plugin's counters are consistent, whatever the target said of the moment. */
static bool is_consistent(const struct recording *recording, const struct group *group)
{
	return recording->consistent || group->seal.flags & PROFBUF_SEAL_CONSISTENT;
}

static const char *build_state(const struct build *build)
{
	if (build->superseded)
		return "superseded";
	return build->flags & PROFBUF_IMAGE_LOADED ? "loaded" : "unloaded";
}

static double seconds(uint64_t bytes, uint32_t baud)
{
	return (double)bytes * BITS_IN_BYTE / baud;
}

static void print_recording(const struct recording *recording)
{
	const struct target *target = &recording->target;

	print_line(stdout, "recording %016" PRIx64 "%s: snapshot %u, %s, %s%s", recording->id,
		   recording->anonymous ? " (made-up id)" : "", last_snapshot(recording),
		   verdict_name(recording->verdict),
		   recording->consistent ? "consistent" : "not consistent",
		   crashed(recording) ? ", ended by a crash" : "");
	if (target->machine)
		print_line(stdout, "  %s%sELF machine %u, %u-bit, %s-endian", recording->system,
			   *recording->system ? ", " : "", target->machine, 8 * target->word,
			   target->big_endian ? "big" : "little");
	if (recording->folded)
		printf("  intervals folded into the totals %u\n", recording->folded);
	for_each(group, recording->groups) {
		AUTO_FREE char *label = span_text(group->seal.label);

		if (group->interval && group->chosen)
			print_line(stdout, "  interval %u '%s': %s, %s%s", group->interval, label,
				   group->seal.flags & PROFBUF_SEAL_CLOSED ? "closed" : "open",
				   verdict_name(group->verdict),
				   is_consistent(recording, group) ? "" : ", not consistent");
	}
}

static void print_build(const struct totals *totals, const struct build *build)
{
	const struct build_totals *own = totals_of(totals, build);

	print_line(stdout, "image %s: build %s, %s, loads %" PRIu64, build->name,
		   *build->id ? build->id : "unknown", build_state(build), build->loads);
	if (own->objects)
		printf("  objects %zu, counters %zu, not zero %zu\n", own->objects, own->counters,
		       own->hit);
	if (own->arcs)
		printf("  arcs %zu, calls %" PRIu64 "\n", own->arcs, own->calls);
	if (own->samples)
		printf("  samples %" PRIu64 " at %u Hz\n", own->samples, totals->rate);
}

static void print_object(const struct totals *totals, const struct object *object)
{
	const struct layout *layout = &object->layout;

	print_line(stdout, "object %s: %s, stamp %08x, counters %u, not zero %zu", object->path,
		   compiler_name(layout->compiler, layout->version).text, layout->stamp,
		   layout->value_count, totals->hit[object - totals->objects.items]);
}

static void print_footprint(const char *name, struct footprint footprint)
{
	printf("  %-24s %10" PRIu64 " %10" PRIu64 "\n", name, footprint.ram, footprint.flash);
}

static void print_dump(const char *form, struct dump_size size, uint32_t baud)
{
	printf("  %-6s %" PRIu64 " to %" PRIu64 " bytes, %.2f to %.2f s\n", form, size.idle,
	       size.busy, seconds(size.idle, baud), seconds(size.busy, baud));
}

static void print_cost(const struct firmware_cost *cost, uint32_t baud)
{
	print_line(stdout, "%s: build %s, objects %zu, counters %" PRIu64, cost->elf->path,
		   *cost->elf->id ? cost->elf->id : "unknown", cost->objects, cost->counter_count);
	printf("%-26s %10s %10s\n", "bytes", "RAM", "flash");
	print_footprint("counters", cost->counters);
	print_footprint("the compiler's tables", cost->tables);
	print_footprint("profbuf's own (about)", cost->library);
	print_footprint("the whole firmware", cost->whole);
	puts("  Only the last line includes the code added to each function, and the memory\n"
	     "  given to profbuf for arcs and samples. Compare it with a plain build's.");
	printf("a dump at %u baud, with every counter from 0 to %u, and no arcs or samples\n", baud,
	       BUSY_COUNT);
	print_dump("binary", cost->binary, baud);
	print_dump("text", cost->text, baud);
}

void inspect_print(const struct totals *totals, bool objects, struct firmware_costs costs,
		   uint32_t baud)
{
	for_each(recording, totals->selection->recordings)
		print_recording(recording);
	for_each(build, totals->selection->builds)
		if (build->chosen || build->superseded)
			print_build(totals, build);
	if (objects)
		for_each(object, totals->objects)
			print_object(totals, object);
	for_each(loss, totals->selection->losses)
		printf("%s%s: %" PRIu64 "\n", loss_name(loss->cause), loss_extent(loss),
		       loss->count);
	for_each(cost, costs)
		print_cost(cost, baud);
}

static void add_recording(json_t *json, const struct recording *recording)
{
	json_add(json, "id", json_sprintf("%016" PRIx64, recording->id));
	json_add_bool(json, "anonymous", recording->anonymous);
	json_add_count(json, "snapshot", last_snapshot(recording));
	json_add_text(json, "state", verdict_name(recording->verdict));
	json_add_bool(json, "consistent", recording->consistent);
	json_add_bool(json, "crashed", crashed(recording));
	json_add_count(json, "folded", recording->folded);
	json_add_text(json, "system", recording->system);
	json_add_count(json, "machine", recording->target.machine);
	json_add_count(json, "word", recording->target.word);
	json_add_bool(json, "big_endian", recording->target.big_endian);
}

static void add_interval(json_t *json, const struct recording *recording, const struct group *group)
{
	AUTO_FREE char *label = span_text(group->seal.label);

	json_add(json, "recording", json_sprintf("%016" PRIx64, recording->id));
	json_add_count(json, "number", group->interval);
	json_add_text(json, "label", label);
	json_add_bool(json, "closed", group->seal.flags & PROFBUF_SEAL_CLOSED);
	json_add_text(json, "state", verdict_name(group->verdict));
	json_add_bool(json, "consistent", is_consistent(recording, group));
	json_add_count(json, "time", group->seal.time);
}

static void add_build(json_t *json, const struct build *build, const struct build_totals *own)
{
	json_add_text(json, "name", build->name);
	json_add_text(json, "build_id", build->id);
	json_add_text(json, "state", build_state(build));
	json_add_count(json, "loads", build->loads);
	json_add_count(json, "objects", own->objects);
	json_add_count(json, "counters", own->counters);
	json_add_count(json, "not_zero", own->hit);
	json_add_count(json, "arcs", own->arcs);
	json_add_count(json, "calls", own->calls);
	json_add_count(json, "samples", own->samples);
}

static void add_object(json_t *json, const struct totals *totals, const struct object *object)
{
	const struct layout *layout = &object->layout;

	json_add_text(json, "path", object->path);
	json_add_text(json, "image", object->build->name);
	json_add_text(json, "compiler", compiler_name(layout->compiler, layout->version).text);
	json_add(json, "stamp", json_sprintf("%08x", layout->stamp));
	json_add_count(json, "functions", layout->function_count);
	json_add_count(json, "counters", layout->value_count);
	json_add_count(json, "not_zero", totals->hit[object - totals->objects.items]);
}

static void add_footprint(json_t *json, struct footprint footprint)
{
	json_add_count(json, "ram", footprint.ram);
	json_add_count(json, "flash", footprint.flash);
}

static void add_dump(json_t *json, struct dump_size size, uint32_t baud)
{
	json_add_count(json, "idle_bytes", size.idle);
	json_add_count(json, "busy_bytes", size.busy);
	json_add(json, "idle_seconds", json_real(seconds(size.idle, baud)));
	json_add(json, "busy_seconds", json_real(seconds(size.busy, baud)));
}

static void add_cost(json_t *json, const struct firmware_cost *cost, uint32_t baud)
{
	json_t *part;

	json_add_text(json, "path", cost->elf->path);
	json_add_text(json, "build_id", cost->elf->id);
	json_add_count(json, "objects", cost->objects);
	json_add_count(json, "counters", cost->counter_count);
	part = json_add_object(json, "bytes");
	add_footprint(json_add_object(part, "counters"), cost->counters);
	add_footprint(json_add_object(part, "tables"), cost->tables);
	add_footprint(json_add_object(part, "library"), cost->library);
	add_footprint(json_add_object(part, "whole"), cost->whole);
	part = json_add_object(json, "dump");
	json_add_count(part, "baud", baud);
	add_dump(json_add_object(part, "binary"), cost->binary, baud);
	add_dump(json_add_object(part, "text"), cost->text, baud);
}

json_t *inspect_json(const struct totals *totals, struct firmware_costs costs, uint32_t baud)
{
	const struct selection *selection = totals->selection;
	AUTO_FREE struct intervals intervals = selection_intervals(selection);
	json_t *root = json_object(), *list = json_add_array(root, "recordings");

	for_each(recording, selection->recordings)
		add_recording(json_add_object(list, NULL), recording);
	list = json_add_array(root, "intervals");
	for_each(interval, intervals)
		add_interval(json_add_object(list, NULL), interval->recording, interval->group);
	list = json_add_array(root, "images");
	for_each(build, selection->builds)
		if (build->chosen || build->superseded)
			add_build(json_add_object(list, NULL), build, totals_of(totals, build));
	list = json_add_array(root, "objects");
	for_each(object, totals->objects)
		add_object(json_add_object(list, NULL), totals, object);
	json_add_count(root, "rate", totals->rate);
	json_add_losses(root, selection);
	json_add_diagnostics(root);
	if (!costs.count)
		return root;
	add_cost(json_add_object(root, "elf"), costs.items, baud);
	list = json_add_array(root, "elf_files");
	for_each(cost, costs)
		add_cost(json_add_object(list, NULL), cost, baud);
	return root;
}
