// SPDX-License-Identifier: GPL-2.0
/*
 * senders HOST:PORT FOLDER SENDERS UPDATES: made-up targets that each send a
 * collector a snapshot, and then one update a second. Every update changes a tenth
 * of the objects and closes an interval that is never sent again, so the captures
 * in FOLDER show the loss of any one.
 */
#include <poll.h>

#include "../unit/streams.h"
#include "lib/net/net.h"

#define OBJECTS 200
#define COUNTERS 500
#define STRIDE 10
#define PATIENCE 60 /* seconds, for the last acks */

struct board {
	struct sender sender;
	int fd;
	uint32_t fixed_digest, hashes[OBJECTS];
	uint64_t counts[OBJECTS];
	uint64_t sent, acked;
	uint64_t awaited; /* the end of the oldest update that has no ack, or 0 */
	double awaited_since;
	char line[PROFBUF_MAX_PROTOCOL_LINE];
	size_t line_size;
};

static struct board *boards;
static struct pollfd *links;
static unsigned int board_count, updates;
static double slowest_ack, latest_update;

static const char *object_path(unsigned int object)
{
	static char path[64];

	snprintf(path, sizeof(path), "/build/drivers/net/vendor/part%u.gcda", object);
	return path;
}

/* The first counter is @count; of the rest, half are zero and half take three bytes. */
static uint32_t send_object(struct sender *sender, unsigned int object, uint64_t count)
{
	uint32_t before = sender->digest;

	put_string(sender, sender->interval ? "" : object_path(object));
	buffer_uint(&sender->payload, count);
	for (unsigned int i = 1; i < COUNTERS; i++)
		buffer_uint(&sender->payload, i % 2 ? 0 : count * i + (1 << 14));
	put_uints(sender, 0);
	send_record(sender, PROFBUF_RECORD_COUNTS, 1, object);
	return sender->digest - before;
}

static void send_update(struct board *board, unsigned int update)
{
	struct sender *sender = &board->sender;

	sender->snapshot = update + 1;
	if (update) {
		sender->interval = update;
		sender->flags = PROFBUF_HEAD_DETAIL;
		send_object(sender, update % OBJECTS, 1000 + update);
		send_seal(sender, 0, "test");
		sender->interval = 0;
		sender->flags = 0;
	} else {
		send_target(sender, 0);
		send_image(sender, 1, "vendor", "build", 1);
		for (unsigned int i = 0; i < OBJECTS; i++)
			send_layout(sender, 1, i, object_path(i), 1, COUNTERS);
		board->fixed_digest = sender->digest;
	}
	for (unsigned int i = update % STRIDE; i < OBJECTS; i += update ? STRIDE : 1) {
		board->counts[i] += 1000 + update;
		board->hashes[i] = send_object(sender, i, board->counts[i]);
	}
	sender->records = 2 + 2 * OBJECTS;
	sender->digest = board->fixed_digest;
	for (unsigned int i = 0; i < OBJECTS; i++)
		sender->digest += board->hashes[i];
	send_seal(sender, update, "");

	board->sent += sender->stream.size;
	if (!board->awaited) {
		board->awaited = board->sent;
		board->awaited_since = seconds_now();
	}
	if (write_all(board->fd, sender->stream.data, sender->stream.size))
		die("cannot send: %s", strerror(errno));
	buffer_free(&sender->stream);
}

static void take_reply(struct board *board, const char *line)
{
	if (!strcmp(line, PROFBUF_REPLY_OK))
		return;
	if (strncmp(line, PROFBUF_REPLY_ACK, strlen(PROFBUF_REPLY_ACK)) != 0)
		die("the collector says: %s", line);
	board->acked = strtoull(line + strlen(PROFBUF_REPLY_ACK), NULL, 10);
	if (!board->awaited || board->acked < board->awaited)
		return;
	if (seconds_now() - board->awaited_since > slowest_ack)
		slowest_ack = seconds_now() - board->awaited_since;
	board->awaited = 0;
}

static void read_replies(int milliseconds)
{
	char block[PROFBUF_MAX_PROTOCOL_LINE];

	poll(links, board_count, milliseconds);
	for (struct board *board = boards; board < boards + board_count; board++) {
		ssize_t size;

		if (!links[board - boards].revents)
			continue;
		size = read(board->fd, block, sizeof(block));
		if (size <= 0)
			die("the collector closed a connection");
		for (ssize_t i = 0; i < size; i++) {
			board->line[board->line_size] = block[i] == '\n' ? '\0' : block[i];
			board->line_size = block[i] == '\n' ? 0 : board->line_size + 1;
			if (block[i] == '\n')
				take_reply(board, board->line);
		}
	}
}

static void connect_boards(const char *to)
{
	struct address address;
	const char *problem = address_parse(&address, to);

	if (problem)
		die("%s: %s", to, problem);
	boards = xcalloc(board_count, sizeof(*boards));
	links = xcalloc(board_count, sizeof(*links));
	for (unsigned int i = 0; i < board_count; i++) {
		int fd = socket(address.any.sa_family, SOCK_STREAM, 0);

		if (fd < 0 || connect(fd, &address.any, address.size) ||
		    dprintf(fd, PROFBUF_HELLO "board%u\n", i) < 0)
			die("cannot connect to %s: %s", to, strerror(errno));
		boards[i].fd = fd;
		boards[i].sender.recording = i + 1;
		links[i] = (struct pollfd){ .fd = fd, .events = POLLIN };
	}
}

static void send_all(void)
{
	double start;

	for (unsigned int i = 0; i < board_count; i++) {
		send_update(&boards[i], 0);
		read_replies(0);
	}
	start = seconds_now();
	for (unsigned int turn = 0; turn < updates * board_count; turn++) {
		double due = start + (double)turn / board_count;

		do {
			read_replies(seconds_now() < due);
		} while (seconds_now() < due);
		if (seconds_now() - due > latest_update)
			latest_update = seconds_now() - due;
		send_update(&boards[turn % board_count], 1 + turn / board_count);
	}
	start = seconds_now();
	for (unsigned int i = 0; i < board_count; i++) {
		while (boards[i].acked < boards[i].sent) {
			if (seconds_now() - start > PATIENCE)
				die("board%u got no last ack", i);
			read_replies(100);
		}
	}
}

/* Returns the capture's size. */
static size_t check_capture(const char *folder, unsigned int number)
{
	const struct key key = { .recording = number + 1, .type = PROFBUF_RECORD_SEAL };
	char *path = xasprintf("%s/board%u.pbuf", folder, number);
	int fd = open(path, O_RDONLY);
	struct buffer stream = {};
	struct result result = {};
	const struct record *seal;
	size_t size;

	if (fd < 0 || read_regular(fd, &stream))
		die("cannot read %s", path);
	close(fd);
	result_read(&result, &stream, NULL);
	if (result.diagnostics.list.count)
		die("%s: %s", path, result.diagnostics.list.items[0].text);
	seal = capture_find(&result.capture, &key);
	if (!seal || seal->snapshot != updates + 1)
		die("%s lacks the last update", path);
	for (unsigned int i = 0; i < OBJECTS; i++)
		if (result_value(&result, object_path(i) + 1, 0) != boards[number].counts[i])
			die("%s has a wrong count for %s", path, object_path(i));
	size = stream.size;
	result_free(&result);
	buffer_free(&stream);
	free(path);
	return size;
}

int main(int argc, char **argv)
{
	uint64_t sent = 0, stored = 0;

	if (argc != 5)
		die("usage: senders HOST:PORT FOLDER SENDERS UPDATES");
	board_count = strtoul(argv[3], NULL, 10);
	updates = strtoul(argv[4], NULL, 10);
	connect_boards(argv[1]);
	send_all();
	for (unsigned int i = 0; i < board_count; i++) {
		sent += boards[i].sent;
		stored += check_capture(argv[2], i);
	}
	printf("senders:        %u, each with %u objects of %u counters\n", board_count, OBJECTS,
	       COUNTERS);
	printf("updates:        %u each, none lost, at most %.0f ms late\n", updates,
	       latest_update * 1000);
	printf("slowest ack:    %.0f ms\n", slowest_ack * 1000);
	printf("sent, stored:   %" PRIu64 " MiB, %" PRIu64 " MiB\n", sent >> 20, stored >> 20);
	return 0;
}
