// SPDX-License-Identifier: GPL-2.0
/*
 * Proves which of the compiler's own counters are whole. gcov derives most counts from them by
 * subtraction, which is false while a task is part of the way through the function. So they
 * are copied with the machine stopped, and the stacks of all tasks say which to distrust.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/stop_machine.h>

#include "held.h"
#include "image.h"
#include "lists.h"
#include "operands.h"
#include "proof.h"
#include "tasks.h"

#define MAX_PLACES 1024

/**
 * struct proof - what is found while the machine is stopped
 * @reader: the task that stopped it
 * @search: a task can be where it tears a function, so the stacks have to be searched
 * @incomplete: tasks may be at other places too
 * @nr_places: in @places
 * @places: where tasks are, as far as that can tear a function
 */
struct proof {
	const struct task_struct *reader;
	bool search;
	bool incomplete;
	size_t nr_places;
	struct profbuf_place places[MAX_PLACES];
};

static void note_place(void *context, unsigned long address, bool in_call)
{
	struct proof *proof = context;
	const struct profbuf_coverage *coverage;
	struct profbuf_place place;

	if (!profbuf_load_locate(&place, address) || !place.load->image)
		return;
	coverage = &place.load->image->coverage;
	/* GCC's flow graph has an edge for a call that has not returned, and Clang's has none. */
	if (!coverage->needs_proof || (in_call && !coverage->by_clang))
		return;
	for (size_t i = 0; i < proof->nr_places; i++) {
		if (!memcmp(&proof->places[i], &place, sizeof(place)))
			return;
	}
	if (proof->nr_places < MAX_PLACES)
		proof->places[proof->nr_places++] = place;
	else
		proof->incomplete = true;
}

static int copy_and_search(void *context)
{
	struct proof *proof = context;
	struct profbuf_image *image;

	for_each_image(image) {
		if (!image->coverage.needs_proof)
			continue;
		profbuf_lists_unpause(image->coverage.lists); /* so a reset gives both one zero */
		profbuf_live_copy(image->coverage.live);
	}
	if (proof->search && !profbuf_tasks_visit(proof->reader, note_place, proof))
		proof->incomplete = true;
	return 0;
}

static bool tasks_can_tear(const struct profbuf_coverage *coverage)
{
	return coverage->by_clang || preempts_anywhere();
}

static void distrust_counter(void *coverage, unsigned long address)
{
	profbuf_held_distrust(coverage, address);
}

static void judge(const struct proof *proof)
{
	struct profbuf_image *image;

	for_each_image(image) {
		struct profbuf_coverage *coverage = &image->coverage;

		if (coverage->needs_proof && !(proof->incomplete && tasks_can_tear(coverage)))
			profbuf_held_trust_all(coverage, true);
	}
	for (size_t i = 0; i < proof->nr_places; i++) {
		struct profbuf_coverage *coverage = &proof->places[i].load->image->coverage;

		/* Code reaches per-CPU counters through a pointer, so it does not show which. */
		if (coverage->tears_per_cpu ||
		    !profbuf_operands_visit(&proof->places[i], distrust_counter, coverage))
			profbuf_held_trust_all(coverage, false);
		cond_resched();
	}
}

/*
 * Comes between profbuf_coverage_copy() and profbuf_coverage_settle(). It stops the machine
 * only if such counters have changed, or to reset a value profile. If it fails, they stay
 * unproven.
 */
void profbuf_proof_take(void)
{
	bool needed = false, search = false;
	struct profbuf_image *image;
	struct proof *proof;

	for_each_image(image) {
		struct profbuf_coverage *coverage = &image->coverage;

		coverage->needs_proof =
			profbuf_held_any_changed(coverage) ||
			(profbuf_recording.resetting && coverage->live && coverage->lists);
		needed |= coverage->needs_proof;
		search |= coverage->needs_proof && tasks_can_tear(coverage);
	}
	proof = needed ? kvzalloc(sizeof(*proof), GFP_KERNEL) : NULL;
	if (!proof)
		return;
	proof->reader = current;
	proof->search = search;
	if (!stop_machine(copy_and_search, proof, NULL))
		judge(proof);
	kvfree(proof);
}
