// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cli/cost.h"

/* With a start bit and a stop bit. */
#define BITS_IN_BYTE 10

static double seconds(uint64_t bytes, uint32_t baud)
{
	return (double)bytes * BITS_IN_BYTE / baud;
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

void print_cost(const struct elf_file *elf, const struct cost *cost, uint32_t baud)
{
	char *id = span_hex(elf->build_id);

	print_line(stdout, "%s: build %s, objects %zu, counters %" PRIu64, elf->path,
		   *id ? id : "unknown", cost->objects, cost->counter_count);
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
	free(id);
}

/* clang-format off */
static json_t *footprint_json(struct footprint footprint)
{
	return json_pack("{so so}",
			 "ram", count_json(footprint.ram),
			 "flash", count_json(footprint.flash));
}

static json_t *dump_json(struct dump_size size, uint32_t baud)
{
	return json_pack("{so so sf sf}",
			 "idle_bytes", count_json(size.idle),
			 "busy_bytes", count_json(size.busy),
			 "idle_seconds", seconds(size.idle, baud),
			 "busy_seconds", seconds(size.busy, baud));
}

json_t *cost_json(const struct elf_file *elf, const struct cost *cost, uint32_t baud)
{
	char *id = span_hex(elf->build_id);
	json_t *json = json_pack("{so,ss,so,so,s{so,so,so,so},s{so,so,so}}",
				 "path", text_json(elf->path),
				 "build_id", id,
				 "objects", count_json(cost->objects),
				 "counters", count_json(cost->counter_count),
				 "bytes",
					"counters", footprint_json(cost->counters),
					"tables", footprint_json(cost->tables),
					"library", footprint_json(cost->library),
					"whole", footprint_json(cost->whole),
				 "dump",
					"baud", count_json(baud),
					"binary", dump_json(cost->binary, baud),
					"text", dump_json(cost->text, baud));

	free(id);
	return json;
}
/* clang-format on */
