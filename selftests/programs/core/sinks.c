// SPDX-License-Identifier: GPL-2.0
/*
 * Every sink, and every way to drive one, must get the bytes that a plain dump gives.
 * Prints such a dump, with each counter at 2^63 - 1.
 */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "export_source.h"

#define ROOM 65536

/* Where an encoding changes length, and values whose every byte needs an escape. */
static const uint64_t extremes[] = {
	0, 96, 97, 128, UINT32_MAX, 1ULL << 32, 0x7bf7efdfbf7efdfb, UINT64_MAX, INT64_MAX,
};

static uint8_t expected_bytes[ROOM], actual_bytes[ROOM];
static struct profbuf_memory expected = { expected_bytes, ROOM, 0 };
static struct profbuf_memory actual = { actual_bytes, ROOM, 0 };
static uint64_t arcs[PROFBUF_TABLE_WORDS(16)], samples[PROFBUF_TABLE_WORDS(16)];
static enum profbuf_form form;
static uint64_t value;
static unsigned int writes;
static bool held;

static void fill_table(uint64_t *memory)
{
	struct profbuf_table *table = &((struct profbuf_table_source *)memory)->table;

	table->dropped = value;
	for (uint32_t i = 0; i < profbuf_table_slots(table); i++)
		table->slots[i] = (struct profbuf_slot){ .from = UINTPTR_MAX - i,
							 .to = UINTPTR_MAX,
							 .count = value };
}

static void fill_object(const void *table)
{
	const struct profbuf_counters *counters;
	struct profbuf_cursor cursor = {};
	struct profbuf_object object;

	assert(profbuf_object_open(&object, table));
	while ((counters = profbuf_object_next(&object, &cursor))) {
		for (uint32_t i = 0; i < counters->count; i++)
			counters->values[i] = value;
	}
}

static void restart(void)
{
	profbuf_init("sinks", 0xfbfc0a0dfbfc0a0d);
	for (const void *const *at = __start_profbuf_objects; at != __stop_profbuf_objects; at++)
		fill_object(*at);
	fill_table(arcs);
	fill_table(samples);
	actual.used = 0;
}

static void compare(void)
{
	assert(actual.used == expected.used && !memcmp(actual.data, expected.data, actual.used));
}

static bool heads(void)
{
	return random() & 1;
}

static bool between_lines(void)
{
	return !actual.used || actual_bytes[actual.used - 1] == '\n';
}

static long write_part(void *context, const void *data, size_t size)
{
	size_t taken = heads() ? 0 : random() % (size + 1);

	(void)context;
	writes++;
	if (form == PROFBUF_TEXT) {
		assert(memchr(data, '\n', size) == (const char *)data + size - 1 && size <= 80);
		assert(!between_lines() || !memcmp(data, "@pb", 3));
	}
	memcpy(actual_bytes + actual.used, data, taken);
	actual.used += taken;
	return (long)taken;
}

static bool uart_put(uint8_t byte)
{
	assert(held);
	if (heads())
		return false;
	actual_bytes[actual.used++] = byte;
	return true;
}

static bool uart_acquire(void)
{
	assert(!held);
	writes++;
	held = heads();
	return held;
}

static void uart_release(void)
{
	assert(held && (form != PROFBUF_TEXT || between_lines()));
	held = false;
}

/* A mark if there is a label, or else a dump. */
static void pull(struct profbuf_sink sink, const char *label)
{
	int result;

	restart();
	assert(!(label ? profbuf_mark_begin(&sink, label, 0) : profbuf_dump_begin(&sink, 0)));
	assert(profbuf_dump(&sink, 0) == PROFBUF_ERR_BUSY);
	do {
		writes = 0;
		result = profbuf_pull();
		assert(result >= 0 && writes <= 1);
	} while (result);
	assert(!profbuf_pull());
}

static void check_descriptor(struct profbuf_sink sink, const int *ends, const char *label)
{
	ssize_t got;

	/* A socket's buffer holds few small writes, so read as they come. */
	restart();
	assert(!(label ? profbuf_mark_begin(&sink, label, 0) : profbuf_dump_begin(&sink, 0)));
	while (profbuf_pull() > 0) {
		got = read(ends[0], actual_bytes + actual.used, ROOM - actual.used);
		actual.used += got > 0 ? got : 0;
	}
	compare();
}

static void check_sinks(const int *ends, const char *label)
{
	static const struct profbuf_uart uart = { uart_put, uart_acquire, uart_release };
	struct profbuf_sink memory = profbuf_memory_sink(&expected, form);

	restart();
	expected.used = 0;
	assert(!(label ? profbuf_mark(&memory, label, 0) : profbuf_dump(&memory, 0)));

	pull((struct profbuf_sink){ write_part, NULL, form }, label);
	compare();
	pull(profbuf_uart_sink(&uart, form), label);
	compare();
	check_descriptor(profbuf_fd_sink(ends[1], form), ends, label);
	check_descriptor(profbuf_socket_sink(ends[1], form), ends, label);
}

static void check_failures(const int *ends)
{
	struct profbuf_sink socket = profbuf_socket_sink(ends[1], PROFBUF_BINARY);
	struct profbuf_sink memory = profbuf_memory_sink(&actual, PROFBUF_TEXT);

	close(ends[0]);
	assert(profbuf_dump(&socket, 0) == PROFBUF_ERR_SINK && errno == EPIPE);

	restart();
	actual.size = expected.used - 1;
	assert(profbuf_dump(&memory, 0) == PROFBUF_ERR_SINK && actual.used <= actual.size);
	restart();
	actual.size++;
	assert(!profbuf_dump(&memory, 0));
	compare();

	assert(profbuf_dump(&memory, 2) == PROFBUF_ERR_INVALID);
	assert(profbuf_mark(&memory, NULL, 0) == PROFBUF_ERR_INVALID);
	assert(profbuf_calls_start(arcs, sizeof(arcs)) == PROFBUF_ERR_BUSY);
}

int main(void)
{
	struct profbuf_sink early = profbuf_memory_sink(&actual, PROFBUF_BINARY);
	char label[PROFBUF_MAX_LABEL + 2] = {};
	int ends[2];

	assert(profbuf_dump(&early, 0) == PROFBUF_ERR_INVALID);
	assert(profbuf_calls_start(arcs, sizeof(arcs) - 1) == PROFBUF_ERR_INVALID);
	assert(profbuf_samples_start(samples, sizeof(samples), 0) == PROFBUF_ERR_INVALID);
	assert(!profbuf_calls_start(arcs, sizeof(arcs)));
	assert(!profbuf_samples_start(samples, sizeof(samples), UINT32_MAX));
	assert(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
	memset(label, '\n', sizeof(label) - 1);

	for (size_t i = 0; i < sizeof(extremes) / sizeof(*extremes); i++) {
		value = extremes[i];
		for (form = PROFBUF_BINARY; form <= PROFBUF_TEXT; form++) {
			check_sinks(ends, label + 1);
			check_sinks(ends, NULL);
		}
	}
	assert(profbuf_mark(&early, label, 0) == PROFBUF_ERR_INVALID);
	check_failures(ends);
	return write(STDOUT_FILENO, expected.data, expected.used) < 0;
}
