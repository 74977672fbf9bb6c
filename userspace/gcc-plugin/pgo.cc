// SPDX-License-Identifier: GPL-2.0
/*
 * A profile-guided build keeps GCC's own counters, since -fprofile-use expects their flow
 * graph. This gathers them into one block, and makes each atomic increment a per-CPU one.
 *
 * It happens before the optimisers, to which an atomic operation is a barrier and this is not.
 */
#include "plugin.h"

#define COUNTER_PREFIX "__gcov0"

/* Where each function's counters start in the block, by the id of their variable. */
static hash_map<int_hash<int, -1, -2>, unsigned int> *starts;
static unsigned int block_size;

static unsigned int start_of(tree counters)
{
	bool known;

	if (!starts)
		starts = new hash_map<int_hash<int, -1, -2>, unsigned int>;
	unsigned int &start = starts->get_or_insert(DECL_UID(counters), &known);

	if (known)
		return start;
	start = block_size;
	block_size += tree_to_uhwi(DECL_SIZE_UNIT(counters)) / 8;

	fputs("\t.set ", asm_out_file);
	assemble_name(asm_out_file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(counters)));
	fprintf(asm_out_file, ", __profbuf_counters + %lu\n", 8UL * start);
	declare_only(counters);
	SET_DECL_ALIGN(counters, 64);
	varpool_node::get_create(counters)->definition = false;
	return start;
}

/* Which of the two GCC uses for a counter depends on its version. */
static bool is_atomic_add(gimple *statement)
{
	tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;

	return callee && (fndecl_built_in_p(callee, BUILT_IN_ATOMIC_FETCH_ADD_8) ||
			  fndecl_built_in_p(callee, BUILT_IN_ATOMIC_ADD_FETCH_8));
}

/* The counter's index in the block, or -1 if @statement is anything else. */
static long incremented_by(gimple *statement)
{
	poly_int64 offset;

	if (!is_atomic_add(statement))
		return -1;
	tree address = gimple_call_arg(statement, 0);

	if (gimple_call_lhs(statement) || !integer_onep(gimple_call_arg(statement, 1)) ||
	    TREE_CODE(address) != ADDR_EXPR)
		return -1;
	tree base = get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset);

	if (!base || !VAR_P(base) || !begins(name_of(base), COUNTER_PREFIX))
		return -1;
	return start_of(base) + offset.to_constant() / 8;
}

static void replace(gimple_stmt_iterator *at, unsigned long index)
{
	gimple *old = gsi_stmt(*at);
	gimple_seq code = NULL;

	percpu_increment(&code, percpu_chunk(&code, index / CHUNK_COUNTERS), index);
	unlink_stmt_vdef(old);
	gsi_replace_with_seq(at, code, false);
	release_defs(old);
}

bool pgo_rewrite(function *fun)
{
	bool changed = false;
	basic_block block;

	FOR_EACH_BB_FN(block, fun)
	{
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			long index = incremented_by(gsi_stmt(at));

			if (index >= 0) {
				replace(&at, index);
				changed = true;
			}
		}
	}
	return changed;
}

void pgo_finish(void)
{
	percpu_emit(block_size);
}
