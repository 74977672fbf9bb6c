// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counters of objects that were built with the plugin, which increments them through
 * %gs. A thread's %gs base is the distance from the counters to its copy of them.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <profbuf/hosted.h>

#include "profbuf_port.h"

#define ARCH_SET_GS 0x1001
#define CACHE_LINES 128 /* the pair that a CPU fetches together */

extern uint64_t __start_profbuf_counters[] __attribute__((weak));
extern uint64_t __stop_profbuf_counters[] __attribute__((weak));

struct copy {
	struct copy *next;
	pid_t owner;
	uint64_t counters[];
};

static struct copy *copies;

uint64_t profbuf_port_thread_counts(const uint64_t *counter)
{
	uintptr_t offset = (uintptr_t)counter - (uintptr_t)__start_profbuf_counters;
	uint64_t sum = 0;

	if (offset >= (uintptr_t)__stop_profbuf_counters - (uintptr_t)__start_profbuf_counters)
		return 0;
	for (struct copy *copy = __atomic_load_n(&copies, __ATOMIC_ACQUIRE); copy;
	     copy = copy->next)
		sum += __atomic_load_n(&copy->counters[offset / sizeof(sum)], __ATOMIC_RELAXED);
	return sum;
}

#ifdef __x86_64__

/* The thread's own copy, or one whose thread has ended. */
static struct copy *inherit_copy(pid_t self)
{
	for (struct copy *copy = __atomic_load_n(&copies, __ATOMIC_ACQUIRE); copy;
	     copy = copy->next) {
		pid_t owner = __atomic_load_n(&copy->owner, __ATOMIC_RELAXED);

		if (owner == self || (syscall(SYS_tgkill, getpid(), owner, 0) && errno == ESRCH &&
				      __sync_bool_compare_and_swap(&copy->owner, owner, self)))
			return copy;
	}
	return NULL;
}

static struct copy *add_copy(pid_t self, size_t size)
{
	/* A base cannot be negative, and the heap is above the program. */
	struct copy *copy = calloc(1, sizeof(*copy) + size + CACHE_LINES);

	if (!copy)
		return NULL;
	copy->owner = self;
	do {
		copy->next = __atomic_load_n(&copies, __ATOMIC_RELAXED);
	} while (!__sync_bool_compare_and_swap(&copies, copy->next, copy));
	return copy;
}

int profbuf_thread_counters(void)
{
	uintptr_t start = (uintptr_t)__start_profbuf_counters;
	pid_t self = (pid_t)syscall(SYS_gettid);
	struct copy *copy = inherit_copy(self);

	if (!copy)
		copy = add_copy(self, (uintptr_t)__stop_profbuf_counters - start);
	if (!copy || syscall(SYS_arch_prctl, ARCH_SET_GS, (uintptr_t)copy->counters - start))
		return PROFBUF_ERR_INVALID;
	return 0;
}

#endif
