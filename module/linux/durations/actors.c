// SPDX-License-Identifier: GPL-2.0
/*
 * Gives each task's name a number, which fits in a slot of the tables. A hook adds a name without
 * a lock, so one may get two numbers, whose figures the host adds up.
 */
#include <linux/jhash.h>

#include "durations/durations.h"
#include "task_name.h"

#define NAMES 1024
#define MAX_PROBES 32

struct name {
	/* 0 while it is free, and READY once @text is whole. */
	u32 state;
	char text[PROFBUF_TASK_NAME_SIZE];
};

enum {
	CLAIMED = 1,
	READY,
};

/*
 * Recordings use the two halves in turn. A hook that overlaps a reset can bring a number from the
 * old half into the new recording, and that number keeps its name until the next reset.
 */
static struct name names[2 * NAMES];
static unsigned int generation = 1;

static_assert(PROFBUF_CONTEXTS + ARRAY_SIZE(names) <= BIT(PROFBUF_ACTOR_BITS));

/* The last task that each CPU looked up. */
struct last_task {
	u64 comm[PROFBUF_TASK_NAME_SIZE / sizeof(u64)];
	unsigned int generation;
	u32 actor;
};

static DEFINE_PER_CPU(struct last_task, last_tasks);

static u32 notrace number_of_current(unsigned int half)
{
	char text[PROFBUF_TASK_NAME_SIZE];
	u32 hash;

	profbuf_task_name(text, current);
	hash = jhash(text, sizeof(text), 0);
	for (u32 i = 0; i < MAX_PROBES; i++) {
		struct name *name = &names[half * NAMES + (hash + i) % NAMES];

		if (!READ_ONCE(name->state) && !cmpxchg(&name->state, 0, CLAIMED)) {
			memcpy(name->text, text, sizeof(name->text));
			smp_store_release(&name->state, READY); /* pairs with the load below */
		}
		if (smp_load_acquire(&name->state) == READY && /* likewise */
		    !memcmp(name->text, text, sizeof(name->text)))
			return PROFBUF_CONTEXTS + (name - names);
	}
	return PROFBUF_CONTEXT_TASK;
}

/* Preemption is off. */
u32 notrace profbuf_actor_current(void)
{
	struct last_task *last = raw_cpu_ptr(&last_tasks);
	typeof(last->comm) comm;
	unsigned int now;

	if (hardirq_count() || in_nmi())
		return PROFBUF_CONTEXT_INTERRUPT;
	if (in_serving_softirq())
		return PROFBUF_CONTEXT_SOFTIRQ;

	now = smp_load_acquire(&generation); /* pairs with profbuf_actors_forget() */
	__builtin_memcpy(comm, current->comm, sizeof(comm));
	if (unlikely(last->generation != now || last->comm[0] != comm[0] ||
		     last->comm[1] != comm[1])) {
		memcpy(last->comm, comm, sizeof(comm));
		last->actor = number_of_current(now % 2);
		last->generation = now;
	}
	return last->actor;
}

void profbuf_actor_encode(struct profbuf_encoder *enc, u32 actor)
{
	bool named = actor >= PROFBUF_CONTEXTS;

	profbuf_put_uint(enc, named ? PROFBUF_CONTEXT_TASK : actor);
	profbuf_put_string(enc, named ? names[actor - PROFBUF_CONTEXTS].text : "");
}

/* A reset calls this, after its last snapshot. */
void profbuf_actors_forget(void)
{
	memset(&names[(generation + 1) % 2 * NAMES], 0, NAMES * sizeof(*names));
	smp_store_release(&generation, generation + 1); /* a hook must find that half empty */
}
