/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What requests can change, to see that one which failed changed nothing.
 */
#ifndef SELFTESTS_STATUS_H
#define SELFTESTS_STATUS_H

#include "drivers.h"

#define MAX_LINES (2 * PROFBUF_MAX_NAMES)

struct settings {
	uint64_t recording;
	uint32_t rate, intervals;
	struct {
		char name[PROFBUF_NAME_SIZE];
		uint32_t what;
	} on[MAX_LINES];
};

static inline void read_settings(struct settings *settings)
{
	static struct profbuf_image_status lines[MAX_LINES];
	struct profbuf_status status = { .images = (uintptr_t)lines, .nr_images = MAX_LINES };
	size_t count = 0;

	MUST(device_ioctl(PROFBUF_IOC_STATUS, &status));
	if (status.nr_images > MAX_LINES)
		errx(1, "the status has %u lines", status.nr_images);
	memset(settings, 0, sizeof(*settings));
	settings->recording = status.recording;
	settings->rate = status.rate;
	settings->intervals = status.intervals;
	for (uint32_t i = 0; i < status.nr_images; i++) {
		if (!lines[i].what)
			continue;
		memcpy(settings->on[count].name, lines[i].name, PROFBUF_NAME_SIZE);
		settings->on[count++].what = lines[i].what;
	}
}

static inline bool settings_are(const struct settings *expected)
{
	static struct settings settings;

	read_settings(&settings);
	return !memcmp(&settings, expected, sizeof(settings));
}

#endif
