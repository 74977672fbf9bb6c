/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the nth allocation or copy of this process fail. The kernel needs
 * "slub_debug=A,kmalloc-*", which keeps its checkers' own caches out of the count.
 */
#ifndef SELFTESTS_INJECT_H
#define SELFTESTS_INJECT_H

#include <stdlib.h>

#include "drivers.h"

#define FAULTS "/sys/kernel/debug/fail"

/* Opened beforehand, since opening a file allocates. */
static struct {
	int task_nth, module_nth, make_it_fail;
} knobs;

static inline void set_up_injection(void)
{
	static const char *const values[][2] = {
		{ FAULTS "slab/verbose", "0" },
		{ FAULTS "slab/ignore-gfp-wait", "N" },
		{ FAULTS "slab/cache-filter", "Y" },
		{ FAULTS "slab/task-filter", "Y" },
		{ FAULTS "slab/probability", "100" },
		{ FAULTS "_page_alloc/verbose", "0" },
		{ FAULTS "_page_alloc/ignore-gfp-wait", "N" },
		{ FAULTS "_usercopy/verbose", "0" },
	};

	for (size_t i = 0; i < sizeof(values) / sizeof(values[0]); i++)
		MUST(write_file(values[i][0], values[i][1]));
	MUST(knobs.task_nth = open("/proc/thread-self/fail-nth", O_RDWR));
	MUST(knobs.module_nth = open("/sys/module/pbfault/parameters/nth", O_RDWR));
	MUST(knobs.make_it_fail = open("/proc/thread-self/make-it-fail", O_WRONLY));
}

static inline int set_knob(int fd, int value)
{
	char text[24];

	return pwrite(fd, text, snprintf(text, sizeof(text), "%d", value), 0) < 0 ? -1 : 0;
}

/* EFAULT means that the fault which was still to come has met this very call. */
static inline bool has_fired(int fd)
{
	char text[24] = "";

	if (pread(fd, text, sizeof(text) - 1, 0) < 0 && errno != EFAULT)
		err(1, "cannot read the count of fail-nth");
	return text[0] == '0';
}

/*
 * Runs @action with its @nth allocation failing, and with @lasting every kmalloc()
 * after that. Otherwise, a failure of pages brings down one kmalloc() too, or
 * kvmalloc() would make up for it. With @in_loader, only what pbfault.ko lets
 * through counts. Sets @error to an errno or 0, and returns false if there was no @nth.
 */
static inline bool inject(int (*action)(void), int nth, bool lasting, bool in_loader, int *error)
{
	int counter = in_loader ? knobs.module_nth : knobs.task_nth;
	bool fired;

	MUST(write_file(FAULTS "slab/times", lasting ? "1000000" : "1"));
	MUST(set_knob(knobs.make_it_fail, !in_loader));
	MUST(set_knob(counter, nth));
	*error = action() < 0 ? errno : 0;
	fired = !in_loader && has_fired(counter);

	/* The first write can itself be the one to fail. */
	set_knob(knobs.task_nth, 0);
	MUST(set_knob(knobs.task_nth, 0));
	MUST(set_knob(knobs.make_it_fail, 0));
	fired |= in_loader && has_fired(counter);
	MUST(set_knob(knobs.module_nth, 0));
	return fired;
}

#endif
