// SPDX-License-Identifier: GPL-2.0
/*
 * copies COUNT FILE... <CAPTURE: turns a build in the folder copy00000 into COUNT of them. It copies
 * the files to copy00001 and so on, and prints a capture of one program that has all the objects.
 * Nothing differs between the copies but that folder's name.
 */
#include "../unit/streams.h"
#include "lib/base/files.h"

#define ORIGINAL "copy00000"
#define MAX_COPIES 100000

struct copier {
	struct sender sender;
	uint32_t count;
};

/* The name keeps its length, so whatever holds it stays well formed. */
static void rename_folder(void *data, size_t size, uint32_t copy)
{
	AUTO_FREE char *name = xasprintf("copy%05u", copy);
	const size_t length = strlen(ORIGINAL);
	char *end = (char *)data + size;

	for (char *at = data; (at = memmem(at, end - at, ORIGINAL, length)); at += length)
		memcpy(at, name, length);
}

static void copy_file(const char *path, uint32_t count)
{
	AUTO_FREE struct buffer original = {};
	const char *problem = read_file(path, &original);

	if (problem)
		die("cannot read %s: %s", path, problem);
	for (uint32_t copy = 1; copy < count; copy++) {
		AUTO_FREE char *name = xstrndup(path, path_base_name(path) - path);
		AUTO_FREE void *bytes = xmemdup(original.data, original.size);
		AUTO_CLOSE int folder = -1;
		int error;

		rename_folder(name, strlen(name), copy);
		rename_folder(bytes, original.size, copy);
		folder = open_folder(name);
		error = create_file(folder, path_base_name(path), bytes, original.size);
		if (error)
			die("cannot write in %s: %s", name, strerror(-error));
	}
}

/* A seal holds the number and the hashes of the records before it. */
static void seal_again(struct sender *sender, struct span payload)
{
	struct cursor cursor = cursor_of(payload);

	put_uints(sender, cursor_uint(&cursor), sender->records);
	buffer_number(&sender->payload, sender->digest, 4);
	cursor_uint(&cursor);
	cursor_u32(&cursor);
	buffer_add(&sender->payload, cursor.at, cursor.left);
	send_record(sender, PROFBUF_RECORD_SEAL, 0, 0);
	sender->records = 0;
	sender->digest = 0;
}

static void copy_record(void *context, const struct record *record)
{
	const struct key *key = &record->key;
	bool of_object = key->type == PROFBUF_RECORD_LAYOUT || key->type == PROFBUF_RECORD_COUNTS;
	struct copier *copier = context;
	struct sender *sender = &copier->sender;

	sender->recording = key->recording;
	sender->snapshot = record->snapshot;
	sender->interval = key->interval;
	sender->flags = record->flags;
	if (key->type == PROFBUF_RECORD_SEAL) {
		seal_again(sender, record->payload);
		return;
	}
	for (uint32_t copy = 0; copy < (of_object ? copier->count : 1); copy++) {
		buffer_add(&sender->payload, record->payload.data, record->payload.size);
		if (of_object)
			rename_folder(sender->payload.data, sender->payload.size, copy);
		send_record(sender, key->type, key->image,
			    of_object ? key->part * copier->count + copy : key->part);
	}
}

int main(int argc, char **argv)
{
	struct copier copier = { .count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0 };
	struct decoder decoder = { .deliver = copy_record, .context = &copier };
	char block[4096];

	if (!copier.count || copier.count > MAX_COPIES)
		die("usage: copies COUNT FILE... <CAPTURE, for at most %d copies", MAX_COPIES);
	for (int i = 2; i < argc; i++)
		copy_file(argv[i], copier.count);
	for (size_t size; (size = fread(block, 1, sizeof(block), stdin));)
		decoder_feed(&decoder, block, size);
	decoder_finish(&decoder);
	save_output("-", &copier.sender.stream);
	buffer_free(&copier.sender.stream);
	return 0;
}
