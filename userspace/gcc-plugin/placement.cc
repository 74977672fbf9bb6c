// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces the markers with counters, once the optimisers are done.
 *
 * Most markers need no counter of their own. Each is carried forward, through branches too,
 * until the code calls, returns or reaches a join. One counter there stands for the whole
 * sequence of markers that led to it, its trail, and the host adds it to each of their edges.
 * Nothing is subtracted, so code that has not run has the count 0 whenever it is read.
 */
#include "plugin.h"

#define NO_TRAIL (-1)
#define NO_COUNTER (-1)
#define NO_EDGE (~0U)

/* The markers passed since the last counter. Equal trails share a counter. */
struct trail {
	int before; /* the trail without its last marker */
	unsigned int edge; /* that marker's, or NO_EDGE if the counter is only padding */
	int counter;
};

static std::vector<trail> trails;
static std::map<std::pair<int, unsigned int>, int> known_trails;
static unsigned int counter_count;

/* That of the current function's first counter. */
static unsigned int first_counter;

static int extend(int before, unsigned int edge)
{
	auto entry = known_trails.emplace(std::make_pair(before, edge), trails.size());

	if (entry.second)
		trails.push_back({ before, edge, NO_COUNTER });
	return entry.first->second;
}

/* Counts @pending before @gsi, which may be the end of a block. */
static void count_before(gimple_stmt_iterator gsi, int *pending)
{
	if (*pending == NO_TRAIL)
		return;
	int &counter = trails[*pending].counter;

	if (counter == NO_COUNTER && counter_count == first_counter && is_for_firmware())
		pieces.push_back(counter_count);
	if (counter == NO_COUNTER)
		counter = counter_count++;
	gsi_insert_seq_before(&gsi, counters_increment(counter), GSI_SAME_STMT);
	*pending = NO_TRAIL;
}

/* Whether a task may sleep in @stmt, or never get past it. */
static bool may_sleep_or_leave(gimple *stmt)
{
	if (gasm *assembler = dyn_cast<gasm *>(stmt))
		return gimple_asm_volatile_p(assembler) && *gimple_asm_string(assembler);
	if (!is_gimple_call(stmt))
		return false;
	int flags = gimple_call_flags(stmt);

	if (flags & (ECF_NORETURN | ECF_RETURNS_TWICE) || gimple_call_tail_p(as_a<gcall *>(stmt)))
		return true;
	if (flags & (ECF_CONST | ECF_PURE))
		return flags & ECF_LOOPING_CONST_OR_PURE;
	return !gimple_call_internal_p(stmt) &&
	       !(gimple_call_builtin_p(stmt, BUILT_IN_NORMAL) && flags & ECF_LEAF);
}

/* Whether each block that follows @block is reached from nowhere else. */
static bool is_sole_predecessor(basic_block block)
{
	edge_iterator ei;
	edge e;

	FOR_EACH_EDGE(e, ei, block->succs)
	{
		if (e->flags & EDGE_COMPLEX || e->dest->index == EXIT_BLOCK ||
		    !single_pred_p(e->dest))
			return false;
	}
	return EDGE_COUNT(block->succs);
}

/* Returns the trail that is left for the blocks that follow. */
static int place_in_block(basic_block block, int pending, bool counted)
{
	gimple_stmt_iterator gsi = gsi_after_labels(block);

	while (!gsi_end_p(gsi)) {
		gimple *stmt = gsi_stmt(gsi);
		long edge = marked_edge(stmt);

		if (edge >= 0) {
			pending = counted ? extend(pending, edge) : NO_TRAIL;
			gsi_remove(&gsi, true);
			continue;
		}
		if (gimple_call_builtin_p(stmt, BUILT_IN_UNREACHABLE))
			pending = NO_TRAIL;
		if (may_sleep_or_leave(stmt) ||
		    (stmt_ends_bb_p(stmt) && !is_sole_predecessor(block)))
			count_before(gsi, &pending);
		gsi_next(&gsi);
	}
	if (!is_sole_predecessor(block))
		count_before(gsi, &pending);
	return pending;
}

/*
 * In firmware, no other function may share this one's counters, because the linker may discard
 * them. A piece has an even size in bytes, so that all start at even addresses with no gap between.
 */
static void end_piece(void)
{
	known_trails.clear();
	if (counter_count * counter_width() % 2)
		trails.push_back({ NO_TRAIL, NO_EDGE, (int)counter_count++ });
}

unsigned int placement_run(function *fun)
{
	std::vector<int> left(last_basic_block_for_fn(fun), NO_TRAIL);
	std::vector<int> order(n_basic_blocks_for_fn(fun));
	/* A function that must not be instrumented may have had marked code inlined. */
	bool counted = may_be_counted(fun->decl);

	/* The order below covers only blocks that can be reached. */
	delete_unreachable_blocks();
	order.resize(pre_and_rev_post_order_compute(NULL, order.data(), false));

	first_counter = counter_count;
	counters_begin();
	for (int index : order) {
		basic_block block = BASIC_BLOCK_FOR_FN(fun, index);
		int pending = single_pred_p(block) ? left[single_pred(block)->index] : NO_TRAIL;

		left[index] = place_in_block(block, pending, counted);
	}
	if (is_for_firmware())
		end_piece();
	return counters_end(fun);
}

/* A trail comes after the one that it extends, so the longest are complete first. */
void placement_add_sums(void)
{
	unsigned int first = gcno.value_count;

	gcno.value_count += trails.size();
	gcno.counters.resize(counter_count);
	for (unsigned int i = trails.size(); i--;) {
		if (trails[i].counter != NO_COUNTER)
			gcno.counters[trails[i].counter] = first + i;
		if (trails[i].edge != NO_EDGE)
			gcno.additions.push_back({ trails[i].edge, first + i });
		if (trails[i].before != NO_TRAIL)
			gcno.additions.push_back({ first + trails[i].before, first + i });
	}
}
