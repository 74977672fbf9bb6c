// SPDX-License-Identifier: GPL-2.0
/*
 * boots [--text] PART COUNT OBJECTS: prints COUNT recordings of one module. In each, the first
 * counter of an object is 200 at PART "first". PART "later" takes the recordings on from there,
 * and "mixed" has both parts with their records interleaved. Recordings take turns to be torn,
 * damaged, marked and so on, unless PART is "plain".
 */
#include <stdio.h>

#include <profbuf/scope.h>

#include "../unit/streams.h"

#define FUNCTIONS 8
#define COUNTERS 10 /* in each function */

enum turn {
	PLAIN,
	TORN, /* its later snapshot is not consistent */
	HELD,
	DAMAGED,
	MARKED, /* as Linux does it */
	CUMULATIVE, /* as firmware does */
	OLDER_BUILD,
	OTHER_STAMP,
	TURNS
};

struct boot {
	struct sender sender;
	uint32_t number;
	enum turn turn;
};

static uint32_t objects;

static void put_path(struct sender *sender, uint32_t object)
{
	char *path = xasprintf("/src/part%u.gcda", object);

	put_string(sender, path);
	free(path);
}

/* Object 1 has a value profile too. */
static void send_object(struct boot *boot, uint32_t object)
{
	struct sender *sender = &boot->sender;

	put_path(sender, object);
	put_uints(sender, PROFBUF_COMPILER_GCC);
	buffer_number(&sender->payload, GCC_12, 4);
	buffer_number(&sender->payload, 7 + (boot->turn == OTHER_STAMP && object == 2), 8);
	put_uints(sender, 8, object == 1 ? 3 : 1, PROFBUF_GCC_ARCS, PROFBUF_RULE_SUM);
	if (object == 1)
		put_uints(sender, 3, PROFBUF_RULE_TOPN, 7, PROFBUF_RULE_LEAST);
	for (uint32_t i = 0; i < FUNCTIONS; i++) {
		put_uints(sender, 1 + COUNTERS);
		buffer_number(&sender->payload, i, 4);
		buffer_number(&sender->payload, object, 8);
		if (object == 1)
			put_uints(sender, PROFBUF_SITE_COUNTERS, 1);
	}
	send_record(sender, PROFBUF_RECORD_LAYOUT, 1, object);
}

static void send_counters(struct boot *boot, uint32_t added_type, uint64_t scale)
{
	struct sender *sender = &boot->sender;

	for (uint32_t object = 0; object < objects; object++) {
		if (boot->turn == HELD) {
			put_uints(sender, 0, boot->number % 3);
			send_record(sender, PROFBUF_RECORD_HELD, 1, object);
		}
		put_path(sender, object);
		for (uint32_t i = 0; i < FUNCTIONS * COUNTERS; i++)
			put_uints(sender,
				  i % 2 ? 0 : 200 * scale + (uint64_t)i * (boot->number % 50));
		sender->mute = boot->turn == DAMAGED && object == 3;
		send_record(sender, PROFBUF_RECORD_COUNTS | added_type, 1, object);
		sender->mute = false;
	}
	for (uint32_t i = 0; i < FUNCTIONS; i++)
		put_uints(sender, scale, scale * (1 + boot->number % 7), boot->number % 41, 0,
			  (boot->number + i) % 90 ? 3 + boot->number % 90 : 0);
	send_record(sender, PROFBUF_RECORD_VALUES | added_type, 1, 1);
}

static void send_profile(struct boot *boot, uint32_t added_type, uint64_t scale)
{
	struct sender *sender = &boot->sender;
	uint64_t site = 8 + boot->number % 13;

	for (uint64_t i = 0; i < 100; i++)
		put_uints(sender, 1, PROFBUF_SECTION_TEXT, site + i, PROFBUF_SECTION_TEXT,
			  256 * (1 + i % 2), scale);
	send_record(sender, PROFBUF_RECORD_ARCS | added_type, 1, 0);
	put_uints(sender, 3000000, 0, 1, PROFBUF_SECTION_TEXT, site, PROFBUF_SECTION_TEXT, 512,
		  scale, scale * site, scale * 40);
	send_record(sender, PROFBUF_RECORD_TIMES | added_type, 1, 0);
	put_uints(sender, boot->turn == HELD ? 300 : 1000);
	for (uint64_t i = 0; i < 50; i++)
		put_uints(sender, PROFBUF_SECTION_TEXT, site + 15 * i, scale);
	send_record(sender, PROFBUF_RECORD_SAMPLES | added_type, 1, 0);

	put_uints(sender, 3000000, 0);
	put_string(sender, "timer");
	put_string(sender, "part0.c");
	put_uints(sender, 1, scale * 40, site, 30 + site);
	for (uint32_t i = 0; i < PROFBUF_BUCKETS; i++)
		put_uints(sender, i == boot->number % 3 ? scale : 0);
	if (added_type)
		put_uints(sender, site, 30 + site);
	send_record(sender, PROFBUF_RECORD_SCOPE | added_type, 1, 0);
	if (boot->turn != PLAIN) {
		put_uints(sender, PROFBUF_LOSS_CALLS, scale, 0);
		send_record(sender, PROFBUF_RECORD_LOSSES | added_type, 1, 0);
	}
}

static void send_figures(struct boot *boot, uint32_t added_type, uint64_t scale)
{
	send_counters(boot, added_type, scale);
	send_profile(boot, added_type, scale);
}

static void send_end(struct sender *sender, uint64_t flags, uint32_t last, const char *label)
{
	put_uints(sender, flags, sender->records);
	buffer_number(&sender->payload, sender->digest, 4);
	put_uints(sender, 1000 * (uint64_t)(sender->snapshot + sender->interval), 1, last);
	put_string(sender, label);
	send_record(sender, PROFBUF_RECORD_SEAL, 0, 0);
	sender->records = 0;
	sender->digest = 0;
}

static void send_snapshot(struct boot *boot, uint32_t snapshot)
{
	bool marked = boot->turn == MARKED || boot->turn == CUMULATIVE;
	struct sender *sender = &boot->sender;
	bool torn = boot->turn == TORN && snapshot > 1;

	sender->snapshot = snapshot;
	sender->interval = 0;
	sender->flags = 0;
	send_target(sender, 0);
	send_image(sender, 1, "module", boot->turn == OLDER_BUILD ? "old" : "new",
		   boot->turn == OLDER_BUILD ? 1 : 2);
	for (uint32_t object = 0; object < objects; object++)
		send_object(boot, object);
	for (uint64_t i = 0; i < 3; i++) {
		put_uints(sender, PROFBUF_SECTION_TEXT, 256 * i, 256);
		put_string(sender, &"outer_inner"[3 * i]);
	}
	send_record(sender, PROFBUF_RECORD_SYMBOLS, 1, 0);
	if (boot->turn != CUMULATIVE)
		send_figures(boot, 0, snapshot);
	send_end(sender, torn ? PROFBUF_SEAL_PANIC : PROFBUF_SEAL_CONSISTENT, marked ? snapshot : 0,
		 "");
	if (!marked)
		return;

	sender->interval = snapshot;
	if (boot->turn == MARKED) {
		sender->flags = PROFBUF_HEAD_DETAIL;
		send_figures(boot, 0, 1);
	} else {
		send_figures(boot, PROFBUF_RECORD_CUMULATIVE, snapshot);
	}
	send_end(sender, PROFBUF_SEAL_CONSISTENT | PROFBUF_SEAL_CLOSED, 0,
		 snapshot == 1 ? "one" : "two");
}

/* Prints at most @lines more of the boot's stream. Returns whether there were any. */
static bool print_lines(struct buffer *stream, size_t *done, size_t lines)
{
	size_t start = *done;

	while (lines && *done < stream->size)
		lines -= stream->data[(*done)++] == '\n';
	return *done > start && fwrite(stream->data + start, *done - start, 1, stdout);
}

int main(int argc, char **argv)
{
	bool text = argc > 1 && !strcmp(argv[1], "--text"), mixed, more = true;
	const char *part;
	struct boot *boots;
	uint32_t count;
	size_t *done;

	if (argc != 4 + text)
		die("usage: boots [--text] plain|first|later|mixed COUNT OBJECTS");
	part = argv[1 + text];
	mixed = !strcmp(part, "mixed");
	count = strtoul(argv[2 + text], NULL, 10);
	objects = strtoul(argv[3 + text], NULL, 10);
	boots = xcalloc(count, sizeof(*boots));
	done = xcalloc(count, sizeof(*done));
	for (uint32_t i = 0; i < count; i++) {
		struct boot *boot = &boots[i];

		boot->sender.form = text ? PROFBUF_TEXT : PROFBUF_BINARY;
		boot->sender.recording = (i + 1) * 0x9e3779b97f4a7c15;
		boot->number = i;
		boot->turn = strcmp(part, "plain") != 0 ? i % TURNS : PLAIN;
		if (mixed)
			send_snapshot(boot, 1);
		send_snapshot(boot, mixed || !strcmp(part, "later") ? 2 : 1);
		if (mixed)
			continue;
		print_lines(&boot->sender.stream, &done[i], SIZE_MAX);
		buffer_free(&boot->sender.stream);
	}
	while (more) {
		more = false;
		for (uint32_t i = 0; i < count; i++)
			more |= print_lines(&boots[i].sender.stream, &done[i], 1);
	}
	free(boots);
	free(done);
	return fflush(stdout) || ferror(stdout);
}
