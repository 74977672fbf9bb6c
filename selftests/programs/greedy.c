// SPDX-License-Identifier: GPL-2.0
/*
 * greedy KIND: prints a well-formed capture that asks far more of the host than its size
 * suggests, or that is past a limit.
 */
#include <stdio.h>

#include "../unit/streams.h"

static struct sender state = { .recording = 1, .snapshot = 1 }, *const sender = &state;

static void begin_layout(const char *path, uint32_t compiler, uint32_t rule)
{
	put_string(sender, path);
	put_uints(sender, compiler);
	buffer_number(&sender->payload,
		      compiler == PROFBUF_COMPILER_GCC ? GCC_12 : GCOV_VERSION_CLANG, 4);
	buffer_number(&sender->payload, 7, 8);
	put_uints(sender, 8, 1, PROFBUF_GCC_ARCS, rule);
}

static void fill(size_t size, int byte)
{
	memset(buffer_extend(&sender->payload, size), byte, size);
}

static void send_objects(uint32_t count, uint32_t compiler, uint32_t rule, uint32_t counters)
{
	for (uint32_t i = 0; i < count; i++) {
		char *path = xasprintf("/%u.gcda", i);

		begin_layout(path, compiler, rule);
		put_uints(sender, 1 + counters);
		fill(12, 1);
		send_record(sender, PROFBUF_RECORD_LAYOUT, 1, i);
		free(path);
	}
}

/* Ends interval 0 and sends @count more, each with a label of its own. */
static void send_intervals(uint32_t count, void (*send)(void))
{
	send_seal(sender, count, "");
	while (sender->interval < count) {
		char *label = xasprintf("test%u", ++sender->interval);

		if (send)
			send();
		send_seal(sender, 0, label);
		free(label);
	}
}

static void put_long_name(void)
{
	put_uints(sender, MAX_STRING);
	fill(MAX_STRING, 'n');
}

/* Clang's .gcda spells its zeros out. */
static void layouts(void)
{
	send_objects(1000, PROFBUF_COMPILER_CLANG, PROFBUF_RULE_SUM, PROFBUF_MAX_COUNTERS);
}

/* So does GCC's, for top-N sites. */
static void sites(void)
{
	send_objects(1000, PROFBUF_COMPILER_GCC, PROFBUF_RULE_TOPN, PROFBUF_MAX_COUNTERS - 1);
}

/* Of each object's counters, only the last is not zero. */
static void send_large_objects(uint32_t count)
{
	send_objects(count, PROFBUF_COMPILER_GCC, PROFBUF_RULE_SUM, PROFBUF_MAX_COUNTERS);
	for (uint32_t i = 0; i < count; i++) {
		put_string(sender, "");
		fill(PROFBUF_MAX_COUNTERS / PROFBUF_TOKEN_MAX_ZEROS - 1,
		     PROFBUF_TOKEN_MAX_ZEROS - 1);
		put_uints(sender, PROFBUF_TOKEN_MAX_ZEROS - 2, PROFBUF_TOKEN_SMALL_BIAS + 1);
		send_record(sender, PROFBUF_RECORD_COUNTS, 1, i);
	}
}

static void zeros(void)
{
	send_large_objects(MAX_TOTAL_COUNTERS / PROFBUF_MAX_COUNTERS + 1);
}

/* Not past any limit. */
static void idle(void)
{
	send_large_objects(4);
}

static void send_no_counts(void)
{
	put_string(sender, "");
	send_record(sender, PROFBUF_RECORD_COUNTS, 1, 0);
}

/* Each interval would be a walk over all the functions that the linker dropped. */
static void walks(void)
{
	begin_layout("/a.gcda", PROFBUF_COMPILER_GCC, PROFBUF_RULE_SUM);
	fill(1 << 19, 0);
	send_record(sender, PROFBUF_RECORD_LAYOUT, 1, 0);
	send_intervals(10000, send_no_counts);
}

static void objects(void)
{
	send_objects(MAX_OBJECTS + 1, PROFBUF_COMPILER_GCC, PROFBUF_RULE_SUM, 1);
}

static void depth(void)
{
	char *path = xasprintf("%*s.gcda", 4000, "");

	for (int i = 0; i < 4000; i += 2)
		path[i] = '/';
	begin_layout(path, PROFBUF_COMPILER_GCC, PROFBUF_RULE_SUM);
	send_record(sender, PROFBUF_RECORD_LAYOUT, 1, 0);
	free(path);
}

static void images(void)
{
	for (uint32_t i = 2; i <= MAX_IMAGES + 1; i++) {
		char *name = xasprintf("%u", i);

		send_image(sender, i, name, "", 1);
		free(name);
	}
}

/* No build of this firmware has the object of another, so each is compared with all. */
static void builds(void)
{
	for (uint32_t i = 2; i < 20000; i++) {
		char *id = xasprintf("%u", i);

		put_string(sender, "firmware");
		put_string(sender, id);
		put_uints(sender, PROFBUF_IMAGE_ELF_ADDRESSES, i, 1);
		send_record(sender, PROFBUF_RECORD_IMAGE, i, 0);
		send_layout(sender, i, 0, id, 7, 3);
		free(id);
	}
}

static void names(void)
{
	put_uints(sender, PROFBUF_SECTION_TEXT, 0, 1 << 20);
	put_long_name();
	send_record(sender, PROFBUF_RECORD_SYMBOLS, 1, 0);
	for (uint32_t site = 1; site < 100000; site++)
		put_uints(sender, 1, PROFBUF_SECTION_TEXT, site, PROFBUF_SECTION_TEXT, 0, 1);
	send_record(sender, PROFBUF_RECORD_ARCS, 1, 0);
}

/* Each draws a message with the image's name in it. */
static void complaints(void)
{
	put_long_name();
	put_uints(sender, 0, 0, 0, 1);
	send_record(sender, PROFBUF_RECORD_IMAGE, 2, 0);
	for (uint32_t i = 0; i < 100000; i++) {
		put_uints(sender, 1);
		send_record(sender, PROFBUF_RECORD_ARCS, 2, i);
		put_uints(sender, PROFBUF_LOSS_CALLS, i, i);
		send_record(sender, PROFBUF_RECORD_LOSSES, 0, i);
	}
}

static void labels(void)
{
	send_objects(2000, PROFBUF_COMPILER_GCC, PROFBUF_RULE_SUM, 1);
	send_intervals(2000, NULL);
}

/* The first arc has a time and no call, as when a call began before the interval did. */
static void send_huge_counts(void)
{
	put_uints(sender, 1, 0, 0, 0, 0, PROFBUF_SECTION_TEXT, 0, 0, 1, 1);
	for (uint64_t callee = 1; callee < 100; callee++)
		put_uints(sender, 0, 0, 0, PROFBUF_SECTION_TEXT, callee << 40, UINT64_MAX, 1, 1);
	send_record(sender, PROFBUF_RECORD_TIMES, 1, 0);
}

static void repeats(void)
{
	send_intervals(50, send_huge_counts);
}

/* Not past any limit: a histogram need not cover the gap. */
static void distance(void)
{
	put_string(sender, "firmware");
	put_uints(sender, 0, PROFBUF_IMAGE_ELF_ADDRESSES, 0, 1);
	send_record(sender, PROFBUF_RECORD_IMAGE, 2, 0);
	put_uints(sender, 100, PROFBUF_SECTION_TEXT, 0, 1, PROFBUF_SECTION_TEXT, 1ULL << 62, 1);
	send_record(sender, PROFBUF_RECORD_SAMPLES, 2, 0);
}

/* More than 256 MiB holds, in an order that is slow to index. */
static void records(void)
{
	for (uint32_t i = 0; i < 2000000; i++)
		frame_write(&sender->stream,
			    &(struct record){ .key = { 1, 0, 200, 0, i * 2654435761U } },
			    PROFBUF_BINARY);
}

static void paths(void)
{
	static const char *const list[] = {
		"../../../up.gcda",
		"/a/../../../root.gcda",
		"//./b//dot.gcda",
		"link/through.gcda",
	};

	for (uint32_t i = 0; i < ARRAY_SIZE(list); i++)
		send_layout(sender, 1, i, list[i], 7, 3);
	send_seal(sender, 2, "");
	sender->interval = 1;
	send_seal(sender, 0, "../up");
	sender->interval = 2;
	send_seal(sender, 0, "/root");
}

/* Counters 0, 31, 32 and 69 run in the first interval, and 31 and 64 in the second. */
static void send_edge_counts(void)
{
	uint64_t one = PROFBUF_TOKEN_SMALL_BIAS + 1;

	put_string(sender, "");
	if (sender->interval == 1)
		put_uints(sender, one, 29, one, one, 31, 3, one);
	else
		put_uints(sender, 30, one, 31, one, 4);
	send_record(sender, PROFBUF_RECORD_COUNTS, 1, 0);
}

static void edges(void)
{
	send_objects(1, PROFBUF_COMPILER_GCC, PROFBUF_RULE_SUM, 70);
	send_intervals(2, send_edge_counts);
}

/* Modest: a seed for the fuzzer, with the records that only a kernel or Clang sends. */
static void modules(void)
{
	send_image(sender, 2, "other", "id", 2);
	send_image(sender, 3, "other", "old", 1);
	for (uint32_t image = 1; image <= 3; image++) {
		put_uints(sender, PROFBUF_SECTION_TEXT, 0, 64);
		put_string(sender, "probe");
		put_uints(sender, PROFBUF_SECTION_INIT, 0, 32);
		put_string(sender, "_Z4initv");
		send_record(sender, PROFBUF_RECORD_SYMBOLS, image, 0);
		put_uints(sender, 1, PROFBUF_SECTION_INIT, 9, PROFBUF_SECTION_TEXT, 4, 300);
		put_uints(sender, 0, PROFBUF_CALLER_INTERRUPT, 0, PROFBUF_SECTION_TEXT, 40, 2);
		send_record(sender, PROFBUF_RECORD_ARCS, image, 0);
		put_uints(sender, 100 * image, PROFBUF_SECTION_TEXT, 8, 70000);
		send_record(sender, PROFBUF_RECORD_SAMPLES, image, 0);
	}
	send_objects(1, PROFBUF_COMPILER_CLANG, PROFBUF_RULE_SUM, 1);
	put_uints(sender, 0, PROFBUF_TOKEN_SMALL_BIAS + 1);
	send_record(sender, PROFBUF_RECORD_COUNTS, 1, 0);
}

static void send_long_list(void)
{
	fill(15 << 20, 1);
	send_record(sender, PROFBUF_RECORD_LOSSES | PROFBUF_RECORD_CUMULATIVE, 1, 0);
}

/* To subtract a list, the host sorts its entries. */
static void entries(void)
{
	send_intervals(1, send_long_list);
}

/* clang-format off */
#define KIND(name) { #name, name }
/* clang-format on */

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*send)(void);
	} kinds[] = {
		KIND(layouts), KIND(sites),   KIND(zeros),    KIND(walks),   KIND(objects),
		KIND(depth),   KIND(images),  KIND(builds),   KIND(names),   KIND(complaints),
		KIND(labels),  KIND(repeats), KIND(distance), KIND(records), KIND(paths),
		KIND(idle),    KIND(edges),   KIND(modules),  KIND(entries),
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		send_target(sender, 0);
		send_image(sender, 1, "image", "id", 1);
		kinds[i].send();
		if (sender->records)
			send_seal(sender, 0, "");
		return fwrite(sender->stream.data, sender->stream.size, 1, stdout) != 1;
	}
	die("usage: greedy KIND");
}
