// SPDX-License-Identifier: GPL-2.0
/*
 * Each open of the device reads one snapshot of its own, and then end of file.
 */
#include <endian.h>

#include "device.h"
#include "profbuf/format.h"

#define CAPACITY (1 << 22)

/* The bytes read so far, and what check_snapshot() found in them. */
struct reader {
	int fd;
	uint8_t *bytes;
	size_t size;
	uint32_t snapshot;
	uint32_t digest; /* of all records but the seal, which holds the time */
};

static void open_reader(struct __test_metadata *_metadata, struct reader *reader)
{
	*reader = (struct reader){ .fd = open(PROFBUF_DEVICE, O_RDONLY) };
	ASSERT_LE(0, reader->fd);
	reader->bytes =
		mmap(NULL, CAPACITY, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, reader->bytes);
}

static size_t read_once(struct __test_metadata *_metadata, struct reader *reader, size_t size)
{
	ssize_t got;

	ASSERT_GE(CAPACITY, reader->size + size);
	got = read(reader->fd, reader->bytes + reader->size, size);
	ASSERT_LE(0, got);
	ASSERT_GE(size, (size_t)got);
	reader->size += got;
	return got;
}

static uint32_t crc32_of(const uint8_t *bytes, size_t size)
{
	uint32_t crc = ~0U;

	while (size--) {
		crc ^= *bytes++;
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

static uint32_t u32_at(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return le32toh(value);
}

/* Undoes the escapes from @start to @end in place, and returns the size that is left. */
static size_t unescape(uint8_t *start, const uint8_t *end)
{
	uint8_t *to = start;

	for (const uint8_t *from = start; from < end; from++)
		*to++ = *from == PROFBUF_BINARY_ESCAPE ? *++from ^ PROFBUF_BINARY_FLIP : *from;
	return to - start;
}

/* Nothing but sound frames of one snapshot, of which the last and no other is a seal. */
static void check_snapshot(struct __test_metadata *_metadata, struct reader *reader)
{
	uint8_t *line = reader->bytes, *end = line + reader->size;

	ASSERT_LT(0, reader->size);
	while (line < end) {
		uint8_t *newline = memchr(line, '\n', end - line), *frame = line + 1;
		size_t size;

		ASSERT_NE(NULL, newline);
		ASSERT_EQ(PROFBUF_BINARY_START, *line);
		size = unescape(frame, newline);
		ASSERT_LT(PROFBUF_TRAILER_SIZE, size);
		ASSERT_EQ(crc32_of(frame, size - 4), u32_at(frame + size - 4));
		if (line == reader->bytes)
			reader->snapshot = u32_at(frame + size - 8);
		ASSERT_EQ(reader->snapshot, u32_at(frame + size - 8));

		line = newline + 1;
		ASSERT_EQ(line == end, frame[1] == PROFBUF_RECORD_SEAL);
		if (line < end)
			reader->digest += crc32_of(frame, size - PROFBUF_TRAILER_SIZE);
	}
}

static void finish(struct __test_metadata *_metadata, struct reader *reader, size_t size)
{
	while (read_once(_metadata, reader, size))
		;
	EXPECT_EQ(0, read_once(_metadata, reader, size));
	EXPECT_EQ(0, close(reader->fd));
	check_snapshot(_metadata, reader);
	munmap(reader->bytes, CAPACITY);
}

static uint32_t digest_now(struct __test_metadata *_metadata, size_t size)
{
	struct reader reader;

	open_reader(_metadata, &reader);
	finish(_metadata, &reader, size);
	return reader.digest;
}

FIXTURE(device)
{
	uint32_t digest;
	struct reader one, other;
};

FIXTURE_SETUP(device)
{
	ASSERT_EQ(0, write_file(PROFBUF_DEVICE, "stop\nreset\n"));
	ASSERT_EQ(0, load_pbtest());
	self->digest = digest_now(_metadata, 4096);
	open_reader(_metadata, &self->one);
	open_reader(_metadata, &self->other);
}

FIXTURE_TEARDOWN(device)
{
	unload_pbtest();
}

TEST_F(device, any_read_size_gives_the_same_snapshot)
{
	static const size_t sizes[] = { 1, 2, 7, 64, 4095, 4097, 1 << 20 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		EXPECT_EQ(self->digest, digest_now(_metadata, sizes[i]));
}

TEST_F(device, snapshot_is_taken_at_the_first_read)
{
	ASSERT_EQ(1, read_once(_metadata, &self->one, 1));
	ASSERT_EQ(0, write_file("/proc/pbtest", "calls 5"));
	finish(_metadata, &self->one, 64);
	finish(_metadata, &self->other, 64);
	EXPECT_EQ(self->digest, self->one.digest);
	EXPECT_NE(self->digest, self->other.digest);
}

TEST_F(device, readers_are_independent)
{
	while (read_once(_metadata, &self->one, 3))
		read_once(_metadata, &self->other, 2);
	finish(_metadata, &self->one, 3);
	finish(_metadata, &self->other, 2);
	EXPECT_EQ(self->digest, self->one.digest);
	EXPECT_EQ(self->digest, self->other.digest);
	EXPECT_LT(self->one.snapshot, self->other.snapshot);
}

/* Were anything blocked, the harness would end the test at its time limit. */
TEST_F(device, stalled_reader_blocks_nothing)
{
	ASSERT_EQ(1, read_once(_metadata, &self->one, 1));
	ASSERT_EQ(0, write_file("/proc/pbtest", "calls 1000"));
	ASSERT_EQ(0, unload_pbtest());
	ASSERT_EQ(0, write_file(PROFBUF_DEVICE, "reset\n"));
	finish(_metadata, &self->other, 4096);
	finish(_metadata, &self->one, 4096);
	EXPECT_EQ(self->digest, self->one.digest);
}

TEST_F(device, bad_buffer_loses_nothing)
{
	void *readonly = mmap(NULL, 64, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_NE(MAP_FAILED, readonly);
	EXPECT_ERRNO(EFAULT, read(self->one.fd, readonly, 64));
	finish(_metadata, &self->one, 64);
	EXPECT_EQ(self->digest, self->one.digest);
}

TEST(readers_hold_limited_memory)
{
	static const char limit[] = "/sys/module/profbuf/parameters/reader_bytes";
	int first = open(PROFBUF_DEVICE, O_RDONLY), second = open(PROFBUF_DEVICE, O_RDONLY);
	char byte;

	ASSERT_EQ(0, write_file(limit, "1"));
	EXPECT_EQ(1, read(first, &byte, 1));
	EXPECT_ERRNO(EBUSY, read(second, &byte, 1));
	close(first);
	EXPECT_EQ(1, read(second, &byte, 1));
	EXPECT_EQ(0, write_file(limit, "0x20000000"));
}

TEST(line_cut_by_a_fault_is_not_run)
{
	size_t page = getpagesize();
	char *end = mmap(NULL, 2 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
	struct profbuf_status before = {}, after = {};
	int fd = open(PROFBUF_DEVICE, O_RDWR);

	ASSERT_EQ(0, munmap(end, page));
	ASSERT_EQ(0, ioctl(fd, PROFBUF_IOC_STATUS, &before));
	EXPECT_ERRNO(EFAULT, write(fd, memcpy(end - 5, "reset", 5), 6));
	EXPECT_EQ(0, close(fd));
	ASSERT_EQ(0, ioctl(open(PROFBUF_DEVICE, O_RDONLY), PROFBUF_IOC_STATUS, &after));
	EXPECT_EQ(before.recording, after.recording);
}

TEST_HARNESS_MAIN
