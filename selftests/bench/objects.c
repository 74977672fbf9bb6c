// SPDX-License-Identifier: GPL-2.0
/*
 * objects FOLDER COUNT: makes up a build of COUNT objects. It writes their .gcno
 * files and a capture under FOLDER, and prints the sum of all the counters.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "../unit/streams.h"
#include "lib/base/files.h"

#define FUNCTIONS 10
#define COUNTERS 10 /* in each function */
#define IN_A_FOLDER 20
#define GCNO_SIZE 4096

static void save(int folder, const char *name, const struct buffer *contents)
{
	int error = create_file(folder, name, contents->data, contents->size);

	if (error)
		die("cannot write %s: %s", name, strerror(-error));
}

/* extract reads as far as the stamp, and copies the rest. */
static void save_gcno(int folder, uint32_t number)
{
	char *name = xasprintf("part%u.gcno", number);
	struct buffer gcno = {};

	buffer_add(&gcno, "oncg", 4);
	buffer_number(&gcno, GCC_12, 4);
	while (gcno.size < GCNO_SIZE)
		buffer_number(&gcno, number, 4);
	save(folder, name, &gcno);
	buffer_free(&gcno);
	free(name);
}

/* Half of the counters are zero. Returns their sum. */
static uint64_t send_object(struct sender *sender, const char *folder, uint32_t number)
{
	char *path = xasprintf("%s/part%u.gcda", folder, number);
	uint64_t sum = 0;

	put_string(sender, path);
	put_uints(sender, PROFBUF_COMPILER_GCC);
	buffer_number(&sender->payload, GCC_12, 4);
	buffer_number(&sender->payload, number, 8);
	put_uints(sender, 8, 1, PROFBUF_GCC_ARCS, PROFBUF_RULE_SUM);
	for (unsigned int i = 0; i < FUNCTIONS; i++) {
		put_uints(sender, 1 + COUNTERS);
		buffer_number(&sender->payload, i, 4);
		buffer_number(&sender->payload, number, 8);
	}
	send_record(sender, PROFBUF_RECORD_LAYOUT, 1, number);

	put_string(sender, path);
	for (uint64_t i = 0; i < (uint64_t)FUNCTIONS * COUNTERS; i++) {
		uint64_t count = i % 2 ? 0 : 128 + i * number;

		buffer_uint(&sender->payload, count);
		sum += count;
	}
	send_record(sender, PROFBUF_RECORD_COUNTS, 1, number);
	free(path);
	return sum;
}

int main(int argc, char **argv)
{
	struct sender sender = { .recording = 1, .snapshot = 1 };
	uint64_t sum = 0;
	uint32_t count;

	if (argc != 3)
		die("usage: objects FOLDER COUNT");
	count = strtoul(argv[2], NULL, 10);
	send_target(&sender, 0);
	send_image(&sender, 1, "vmlinux", "build", 1);
	for (uint32_t first = 0; first < count; first += IN_A_FOLDER) {
		uint32_t index = first / IN_A_FOLDER;
		char *path = xasprintf("%s/system%u/driver%u", argv[1], index / IN_A_FOLDER, index);
		int folder = open_folder(path);

		for (uint32_t i = first; i < first + IN_A_FOLDER && i < count; i++) {
			save_gcno(folder, i);
			sum += send_object(&sender, path, i);
		}
		close(folder);
		free(path);
	}
	send_seal(&sender, 0, "");
	save(open_folder(argv[1]), "capture", &sender.stream);
	printf("%" PRIu64 "\n", sum);
	return 0;
}
