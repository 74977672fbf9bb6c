// SPDX-License-Identifier: GPL-2.0
/*
 * Records go in, and the installed gprof says what came out.
 */
#include <elf.h>
#include <sys/mman.h>

#include "lib/write/write.h"

#include <kselftest_harness.h>

#define TEXT PROFBUF_SECTION_TEXT
#define INIT PROFBUF_SECTION_INIT

/* Image numbers */
enum {
	NONE,
	DRIVER,
	KERNEL
};

FIXTURE(gprof)
{
	struct capture capture;
	struct selection selection;
	struct filter filter;
	struct buffer payload, gmon, elf;
	struct key key;
	char *report;
};

FIXTURE_VARIANT(gprof)
{
	uint32_t machine, word;
	bool big_endian;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(gprof, x86_64) { EM_X86_64, 8, false };
FIXTURE_VARIANT_ADD(gprof, thumb) { EM_ARM, 4, false };
FIXTURE_VARIANT_ADD(gprof, powerpc) { EM_PPC, 4, true };
FIXTURE_VARIANT_ADD(gprof, s390x) { EM_S390, 8, true };
/* clang-format on */

#define state FIXTURE_DATA(gprof)

#define put(self, ...)                                     \
	put_uints(self, (const uint64_t[]){ __VA_ARGS__ }, \
		  sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))

static void put_uints(state *self, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		buffer_uint(&self->payload, values[i]);
}

static void put_string(state *self, const char *text)
{
	put(self, strlen(text));
	buffer_add(&self->payload, text, strlen(text));
}

static void end_record(state *self, uint32_t type, uint32_t image)
{
	struct record record = {
		.key = { .recording = self->key.recording, .type = type, .image = image },
		.snapshot = 1,
		.payload = { self->payload.data, self->payload.size },
	};

	if (type >= PROFBUF_RECORD_SYMBOLS)
		record.key.part = self->key.part++;
	capture_add(&self->capture, &record);
	self->payload.size = 0;
}

static void recording(state *self, const FIXTURE_VARIANT(gprof) * variant)
{
	self->key.recording++;
	put(self, variant->machine, variant->word, variant->big_endian, 0);
	end_record(self, PROFBUF_RECORD_TARGET, NONE);
}

static void image(state *self, uint32_t number, const char *name, uint64_t flags)
{
	put_string(self, name);
	put_string(self, "id");
	put(self, flags, 0, 1);
	end_record(self, PROFBUF_RECORD_IMAGE, number);
}

static void symbol(state *self, uint32_t number, uint64_t offset, uint64_t size, const char *name)
{
	put(self, TEXT, offset, size);
	put_string(self, name);
	end_record(self, PROFBUF_RECORD_SYMBOLS, number);
}

/* A call into DRIVER. */
static void call(state *self, uint32_t caller, uint64_t from, uint64_t to, uint64_t count)
{
	put(self, caller, TEXT, from, TEXT, to, count);
	end_record(self, PROFBUF_RECORD_ARCS, DRIVER);
}

static void sample(state *self, uint32_t rate, uint64_t offset, uint64_t count)
{
	put(self, rate, TEXT, offset, count);
	end_record(self, PROFBUF_RECORD_SAMPLES, DRIVER);
}

static bool choose(state *self)
{
	bool ok = selection_init(&self->selection, &self->capture, &self->filter);

	diagnostics_clear(); /* these records have no seals */
	return ok;
}

static bool encode(state *self)
{
	struct call_graph graph;
	bool ok;

	if (!self->selection.capture && !choose(self))
		return false;
	call_graph_init(&graph, &self->selection);
	ok = graph.functions.count &&
	     gmon_encode(&graph, &self->gmon, &self->elf, &(uint64_t){ 0 });
	call_graph_free(&graph);
	return ok;
}

static int file_of(const struct buffer *buffer)
{
	int fd = memfd_create("gprof", 0);

	return write(fd, buffer->data, buffer->size) == buffer->size ? fd : -1;
}

/* True if gprof printed both of its tables and no complaint. GPROF names another gprof. */
static bool run(state *self)
{
	bool encoded = encode(self);
	int elf = file_of(&self->elf), gmon = file_of(&self->gmon);
	char *command =
		xasprintf("LC_ALL=C ${GPROF:-gprof} -b /dev/fd/%d /dev/fd/%d 2>&1", elf, gmon);
	FILE *pipe = must(popen(command, "r")); /* NOLINT(cert-env33-c) */
	size_t size = 0;
	bool ok = getdelim(&self->report, &size, '\0', pipe) > 0;

	free(command);
	close(elf);
	close(gmon);
	return !pclose(pipe) && ok && encoded && !strncmp(self->report, "Flat profile:", 13) &&
	       strstr(self->report, "Call graph") && !strstr(self->report, "gprof:") &&
	       !strstr(self->report, "<end>");
}

static const char *line_start(const state *self, const char *at)
{
	while (at > self->report && at[-1] != '\n')
		at--;
	return at;
}

/* Column @column of a function's line in the flat profile, or -1. */
static double flat(const state *self, const char *name, int column)
{
	char *ending = xasprintf("  %s\n", name), *at = strstr(self->report, ending);
	double value = -1;

	free(ending);
	if (!at)
		return value;
	at = (char *)line_start(self, at);
	for (int i = 0; i <= column; i++)
		value = strtod(at, &at);
	return value;
}

static long long centiseconds(const state *self, const char *name)
{
	return (long long)(flat(self, name, 2) * 100 + 0.5);
}

static long long calls(const state *self, const char *name)
{
	return (long long)flat(self, name, 3);
}

/* The count on the line for @caller, among the parents of @callee in the call graph. */
static long long arc(const state *self, const char *caller, const char *callee)
{
	char *lines = must(strdup(self->report)), *rest = lines, *line;
	char *parent = xasprintf(" %s [", caller), *child = xasprintf(" %s [", callee);
	long long count = 0;

	while ((line = strsep(&rest, "\n")) && !(*line == '[' && strstr(line, child))) {
		if (*line != ' ') {
			count = 0;
		} else if (strstr(line, parent)) {
			strtod(line, &line);
			strtod(line, &line);
			count = strtoll(line, NULL, 10);
		}
	}
	free(lines);
	free(parent);
	free(child);
	return count;
}

static bool found(const state *self, enum severity severity, const char *text)
{
	return diagnostics.list.count == 1 && diagnostics.worst == severity &&
	       strstr(diagnostics.list.items[0].text, text);
}

FIXTURE_SETUP(gprof)
{
	recording(self, variant);
	image(self, KERNEL, "vmlinux", 0);
}

FIXTURE_TEARDOWN(gprof)
{
	free(self->report);
	buffer_free(&self->payload);
	buffer_free(&self->gmon);
	buffer_free(&self->elf);
	diagnostics_clear();
	selection_free(&self->selection);
	capture_free(&self->capture);
}

TEST_F(gprof, keeps_every_kind_of_name)
{
	static const char *const names[][2] = {
		{ "foo", "foo" },
		{ "foo.isra.0", "foo.isra.0" },
		{ "foo.part.0", "foo.part.0" },
		{ "foo.cold", "foo.cold" },
		{ "foo.constprop.0.isra.0", "foo.constprop.0.isra.0" },
		{ "_foo", "_foo" },
		{ "$t", "$t" },
		{ ".Lfoo", ".Lfoo" },
		{ "__gnu_compiled_c", "__gnu_compiled_c" },
		{ "mcount", "mcount@" },
		{ "a\033[2J\nb", "a\\x1b[2J\\x0ab" },
		{ "", "drv+0xb00" },
		{ "twin", "twin@drv+0xc00" },
		{ "twin", "twin@drv+0xd00" },
		{ "_Z4workv", "work()@drv" },
	};

	image(self, DRIVER, "drv", 0);
	symbol(self, KERNEL, 0, 0x100, "_Z4workv");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		symbol(self, DRIVER, i * 0x100, 0x100, names[i][0]);
		call(self, KERNEL, 0x20, i * 0x100 + 4, i + 1);
		sample(self, 100, i * 0x100 + 0xfe, i + 50);
	}
	ASSERT_TRUE(run(self));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		EXPECT_EQ(i + 1, arc(self, "work()@vmlinux", names[i][1]));
		EXPECT_EQ(i + 50, centiseconds(self, names[i][1]));
	}
	EXPECT_EQ(0, diagnostics.list.count);
}

TEST_F(gprof, names_every_kind_of_caller)
{
	static const char *driver[] = { "drv" };

	self->filter.images = (struct words){ driver, 1 };
	image(self, DRIVER, "drv", 0);
	symbol(self, DRIVER, 0, 0x20, "ends_in_call");
	symbol(self, DRIVER, 0x20, 0x20, "callee");
	symbol(self, KERNEL, 0x1000, 0x100, "vfs_read");
	call(self, DRIVER, 0x20, 0x20, 1);
	call(self, KERNEL, 0x1010, 0x20, 2);
	call(self, KERNEL, 0x2000, 0x20, 4);
	call(self, NONE, 0, 0x20, 8);
	call(self, 99, 0x10, 0x20, 16);
	put(self, NONE, PROFBUF_CALLER_INTERRUPT, 0, TEXT, 0x20, 32);
	put(self, DRIVER, INIT, 0x10, TEXT, 0x20, 64);
	end_record(self, PROFBUF_RECORD_ARCS, DRIVER);
	put(self, NONE, 0, 0, TEXT, 0x1000, 128);
	end_record(self, PROFBUF_RECORD_ARCS, KERNEL);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(1, arc(self, "ends_in_call", "callee"));
	EXPECT_EQ(2, arc(self, "vfs_read", "callee"));
	EXPECT_EQ(4, arc(self, "vmlinux+0x1fff", "callee"));
	EXPECT_EQ(8 + 16, arc(self, "<unknown>", "callee"));
	EXPECT_EQ(32, arc(self, "<interrupt>", "callee"));
	EXPECT_EQ(64, arc(self, "drv.init+0xf", "callee"));
	EXPECT_EQ(127, calls(self, "callee"));
	EXPECT_EQ(0, arc(self, "<unknown>", "vfs_read"));
}

TEST_F(gprof, ends_a_symbol_that_a_call_shows_to_be_stretched)
{
	image(self, DRIVER, "drv", 0);
	symbol(self, DRIVER, 0, 0x300, "exported");
	call(self, NONE, 0, 16, 1);
	call(self, DRIVER, 0x40, 0x100, 2);
	sample(self, 100, 0xfe, 10);
	sample(self, 100, 0x2fe, 30);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(1, calls(self, "exported"));
	EXPECT_EQ(2, arc(self, "exported", "drv+0x100"));
	EXPECT_EQ(10, centiseconds(self, "exported"));
	EXPECT_EQ(30, centiseconds(self, "drv+0x2fe"));
}

TEST_F(gprof, does_not_guess_where_nameless_code_ends)
{
	image(self, DRIVER, "drv", 0);
	call(self, NONE, 0, 0x100, 2);
	call(self, DRIVER, 0x140, 0x200, 3);
	sample(self, 100, 0x100, 20);
	sample(self, 100, 0x180, 40);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(3, arc(self, "drv+0x13f", "drv+0x200"));
	EXPECT_EQ(20, centiseconds(self, "drv+0x100"));
	EXPECT_EQ(40, centiseconds(self, "drv+0x180"));
}

TEST_F(gprof, keeps_large_counts_exact)
{
	image(self, DRIVER, "drv", 0);
	symbol(self, DRIVER, 0, 16, "a");
	symbol(self, DRIVER, 16, 16, "b");
	symbol(self, DRIVER, 32, 16, "c");
	call(self, NONE, 0, 0, UINT32_MAX);
	call(self, NONE, 0, 16, 1ULL << 32);
	call(self, NONE, 0, 32, 12345678901234);
	sample(self, 100, 0, 65535);
	sample(self, 100, 16, 65535);
	sample(self, 100, 18, 1);
	sample(self, 100, 32, 123456789);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(UINT32_MAX, calls(self, "a"));
	EXPECT_EQ(1LL << 32, calls(self, "b"));
	EXPECT_EQ(12345678901234, calls(self, "c"));
	EXPECT_EQ(65535, centiseconds(self, "a"));
	EXPECT_EQ(65536, centiseconds(self, "b"));
	EXPECT_EQ(123456789, centiseconds(self, "c"));
	EXPECT_EQ(0, diagnostics.list.count);
}

TEST_F(gprof, bounds_absurd_counts)
{
	image(self, DRIVER, "drv", 0);
	symbol(self, DRIVER, 0, 16, "a");
	sample(self, 100, 0, UINT64_MAX);
	sample(self, 100, 0, 2);
	for (uint64_t i = 0; i < 100; i++)
		call(self, NONE, 0, i * 16, UINT64_MAX);
	call(self, KERNEL, 16, 0, 7);

	ASSERT_TRUE(run(self));
	EXPECT_TRUE(found(self, DIAG_ERROR, "limits"));
	EXPECT_LT(self->gmon.size, 44 << 20);
	EXPECT_EQ(INT32_MAX, centiseconds(self, "a"));
	EXPECT_EQ(7, arc(self, "vmlinux+0xf", "a"));
}

TEST_F(gprof, combines_recordings_by_time)
{
	image(self, DRIVER, "drv", 0);
	symbol(self, DRIVER, 0, 0x1000, "a");
	call(self, NONE, 0, 0, 3);
	put(self, 100);
	for (uint64_t i = 0; i < 100; i++)
		put(self, TEXT, 2 * i, 1);
	end_record(self, PROFBUF_RECORD_SAMPLES, DRIVER);

	recording(self, variant);
	image(self, 7, "drv", 0);
	put(self, NONE, 0, 0, TEXT, 0, 4);
	end_record(self, PROFBUF_RECORD_ARCS, 7);
	put(self, 250, TEXT, 0, 500);
	end_record(self, PROFBUF_RECORD_SAMPLES, 7);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(7, calls(self, "a"));
	EXPECT_EQ(300, centiseconds(self, "a"));
	EXPECT_TRUE(found(self, DIAG_WARNING, "100 to 250 Hz"));
}

TEST_F(gprof, reads_samples_alone_and_skips_gaps)
{
	image(self, DRIVER, "fw", PROFBUF_IMAGE_ELF_ADDRESSES);
	sample(self, 100, 0, 1);
	sample(self, 100, 0xe0000000, 2);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(1, centiseconds(self, "fw+0x0"));
	EXPECT_EQ(2, centiseconds(self, "fw+0xe0000000"));
	EXPECT_LT(self->gmon.size, 200);
	EXPECT_LT(self->elf.size, 1024);
}

TEST_F(gprof, keeps_firmware_addresses)
{
	uint64_t thumb = variant->machine == EM_ARM;
	struct buffer expected = { .big_endian = variant->big_endian };

	image(self, DRIVER, "fw", PROFBUF_IMAGE_ELF_ADDRESSES);
	call(self, DRIVER, 0x8000140 + thumb, 0x8000160 + thumb, 5);
	call(self, NONE, 0, 0x8000108 + thumb, 1);
	sample(self, 100, 0x800013e, 10);
	sample(self, 100, 0x8000140, 20);
	symbol(self, DRIVER, 0x8000100 + thumb, 0x40, "task");
	symbol(self, DRIVER, 0x8000140 + thumb, 0x40, "leaf");

	ASSERT_TRUE(run(self));
	EXPECT_EQ(5, arc(self, "task", "leaf"));
	EXPECT_EQ(1, arc(self, "<unknown>", "task"));
	EXPECT_EQ(10, centiseconds(self, "task"));
	EXPECT_EQ(20, centiseconds(self, "leaf"));
	buffer_number(&expected, 0x800013f, variant->word);
	buffer_number(&expected, 0x8000140, variant->word);
	EXPECT_NE(NULL, memmem(self->gmon.data, self->gmon.size, expected.data, expected.size));
	buffer_free(&expected);
}

TEST_F(gprof, separates_functions_that_share_a_bin)
{
	uint64_t size = variant->machine == EM_ARM ? 2 : 1;

	image(self, DRIVER, "fw", PROFBUF_IMAGE_ELF_ADDRESSES);
	symbol(self, DRIVER, 0x100, 3 * size, "a");
	symbol(self, DRIVER, 0x100 + 3 * size, size, "b");
	symbol(self, DRIVER, 0x100 + 4 * size, size, "c");
	symbol(self, DRIVER, 0x100 + 5 * size, size, "d");
	for (uint64_t i = 0; i < 6; i++)
		sample(self, 100, 0x100 + i * size, 1 << i);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(7, centiseconds(self, "a"));
	EXPECT_EQ(8, centiseconds(self, "b"));
	EXPECT_EQ(16, centiseconds(self, "c"));
	EXPECT_EQ(32, centiseconds(self, "d"));
}

TEST_F(gprof, moves_firmware_that_has_no_room)
{
	image(self, DRIVER, "fw", PROFBUF_IMAGE_ELF_ADDRESSES);
	call(self, DRIVER, 0x110, UINT64_MAX - 1, 2);
	call(self, NONE, 0, 0x100, 1);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(2, arc(self, "fw+0x10f", "fw+0xfffffffffffffffe"));
	EXPECT_TRUE(found(self, DIAG_WARNING, "no room"));
}

TEST_F(gprof, leaves_out_a_malformed_record_whole)
{
	image(self, DRIVER, "drv", 0);
	call(self, NONE, 0, 0, 1);
	put(self, NONE, 0, 0, TEXT, 0, 100, NONE, 0);
	end_record(self, PROFBUF_RECORD_ARCS, DRIVER);

	ASSERT_TRUE(run(self));
	EXPECT_EQ(1, calls(self, "drv+0x0"));
	EXPECT_TRUE(found(self, DIAG_ERROR, "drv: a malformed record of calls"));
}

TEST_F(gprof, refuses_a_rate_of_zero)
{
	image(self, DRIVER, "drv", 0);
	sample(self, 0, 0, 1);

	EXPECT_FALSE(encode(self));
	EXPECT_TRUE(found(self, DIAG_ERROR, "drv: a malformed record of samples"));
}

/* Overlapping, empty and repeated symbols, in two images that claim the same addresses. */
TEST_F(gprof, loses_nothing_in_a_random_graph)
{
	unsigned int seed = 1;
	double last = 0;

	image(self, DRIVER, "fw", PROFBUF_IMAGE_ELF_ADDRESSES);
	image(self, 3, "boot", PROFBUF_IMAGE_ELF_ADDRESSES);
	for (int i = 0; i < 300; i++) {
		uint32_t number = DRIVER + rand_r(&seed) % 3;

		symbol(self, number, rand_r(&seed) % 600, rand_r(&seed) % 40, "same");
		call(self, number, rand_r(&seed) % 600, rand_r(&seed) % 600, 1);
		put(self, 100, rand_r(&seed) % 2, rand_r(&seed) % 600, 40000);
		end_record(self, PROFBUF_RECORD_SAMPLES, number);
	}

	ASSERT_TRUE(run(self));
	*strchrnul(self->report, '\f') = '\0';
	for (char *at = strchr(self->report, '\n'); at; at = strchr(at, '\n')) {
		at++;
		if (strtod(at, &at) > 0)
			last = strtod(at, &at);
	}
	EXPECT_EQ(300 * 400, (long long)last);
}

TEST_HARNESS_MAIN
