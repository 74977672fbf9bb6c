// SPDX-License-Identifier: GPL-2.0
/*
 * One snapshot, cut at every byte and with every byte changed.
 */
#include <kselftest_harness.h>

#include "streams.h"

FIXTURE(damage)
{
	struct sender sender;
	struct result good, bad;
};

FIXTURE_VARIANT(damage)
{
	enum profbuf_form form;
	uint64_t recording;
	uint32_t interval; /* of the counts */
};

/* clang-format off */
FIXTURE_VARIANT_ADD(damage, linux_binary) { PROFBUF_BINARY, 0xfc0dfb0a, 0 };
FIXTURE_VARIANT_ADD(damage, firmware_binary) { PROFBUF_BINARY, 0, 1 };
FIXTURE_VARIANT_ADD(damage, firmware_text) { PROFBUF_TEXT, 0, 1 };
/* clang-format on */

/* An older build of the first module, and another module that shares an object with it. */
static void send_more_modules(struct sender *sender)
{
	send_image(sender, 2, "one", "old", 1);
	send_image(sender, 3, "two", "id", 1);
	send_layout(sender, 2, 0, "/src/a.gcda", 6, 3);
	send_layout(sender, 3, 0, "/src/b.gcda", 8, 3);
	for (uint32_t image = 1; image <= 3; image++)
		send_none_held(sender, image, 0);
	send_none_held(sender, 1, 1);
	send_counts(sender, 2, 0, "/src/a.gcda", 200, 1);
	send_counts(sender, 3, 0, "/src/b.gcda", 300, 1);
}

FIXTURE_SETUP(damage)
{
	struct sender *sender = &self->sender;

	*sender = (struct sender){ .form = variant->form,
				   .recording = variant->recording,
				   .snapshot = 1 };
	send_target(sender, 0);
	send_image(sender, 1, "one", "id", 2);
	send_layout(sender, 1, 0, "/src/a.gcda", 7, 3);
	send_layout(sender, 1, 1, "/src/b.gcda", 8, 3);
	if (variant->interval)
		send_seal(sender, variant->interval, "");
	else
		send_more_modules(sender);
	sender->interval = variant->interval;
	send_counts(sender, 1, 0, "/src/a.gcda", 1000, 1);
	send_counts(sender, 1, 1, "/src/b.gcda", 1ULL << 40, 2);
	send_seal(sender, 0, "");
	result_read(&self->good, &sender->stream, NULL);
	ASSERT_EQ(DIAG_NOTE, self->good.diagnostics.worst);
	ASSERT_EQ(2, self->good.objects.count);
}

FIXTURE_TEARDOWN(damage)
{
	result_free(&self->good);
	result_free(&self->bad);
	buffer_free(&self->sender.stream);
}

static bool is_right(const struct object *object, const struct result *good)
{
	uint64_t *values = object_values(object, object->proven);
	bool right = values;

	for (size_t i = 0; right && i < object->layout.value_count; i++)
		right = values[i] == result_value(good, object->name, i);
	free(values);
	return right;
}

/* Text survives the loss of a newline, and may then give the whole result. */
static bool is_honest(const struct result *bad, const struct result *good, bool at_newline)
{
	for (size_t i = 0; i < bad->objects.count; i++)
		if (!is_right(&bad->objects.items[i], good))
			return false;
	return bad->diagnostics.worst == DIAG_ERROR ||
	       (at_newline && bad->objects.count == good->objects.count);
}

TEST_F(damage, cut)
{
	struct buffer stream = self->sender.stream;

	while (stream.size--) {
		bool at_newline = variant->form == PROFBUF_TEXT &&
				  stream.size + 1 == self->sender.stream.size;

		result_read(&self->bad, &stream, NULL);
		ASSERT_TRUE(is_honest(&self->bad, &self->good, at_newline))
		TH_LOG("cut to %zu bytes", stream.size);
	}
}

TEST_F(damage, changed)
{
	static const uint8_t special[] = { 0, '\n', '\r', 0x1b, '@', 0xfb, 0xfc };
	struct buffer *stream = &self->sender.stream;

	for (size_t at = 0; at < stream->size; at++) {
		uint8_t old = stream->data[at];

		for (size_t i = 0; i < 8 + sizeof(special); i++) {
			stream->data[at] = i < 8 ? old ^ 1 << i : special[i - 8];
			if (stream->data[at] == old)
				continue;
			result_read(&self->bad, stream, NULL);
			ASSERT_TRUE(is_honest(&self->bad, &self->good,
					      variant->form == PROFBUF_TEXT && old == '\n'))
			TH_LOG("byte %zu changed to %#x", at, stream->data[at]);
		}
		stream->data[at] = old;
	}
}

TEST_HARNESS_MAIN
