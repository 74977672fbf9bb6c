// SPDX-License-Identifier: GPL-2.0
/*
 * Makes GCC's own counters per CPU, for a profile-guided build: -fprofile-use expects their
 * flow graph. It gathers them into one block, and replaces each atomic increment. It runs
 * before the optimisers, because an atomic operation is a barrier to them.
 */
#include "plugin.h"

#define COUNTER_PREFIX "__gcov0"

/* Where each function's counters start in the block, by the DECL_UID of their array. */
static std::map<unsigned int, unsigned int> starts;
static unsigned int block_size;

static unsigned int start_of(tree counters)
{
	if (starts.count(DECL_UID(counters)))
		return starts[DECL_UID(counters)];
	unsigned int start = block_size;

	starts[DECL_UID(counters)] = start;
	block_size += tree_to_uhwi(DECL_SIZE_UNIT(counters)) / 8;

	fputs("\t.set ", asm_out_file);
	assemble_name(asm_out_file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(counters)));
	fprintf(asm_out_file, ", __profbuf_counters + %lu\n", 8UL * start);
	make_extern(counters);
	SET_DECL_ALIGN(counters, 64);
	varpool_node::get_create(counters)->definition = false;
	return start;
}

/* GCC increments a counter with one of these two built-ins, depending on its release. */
static bool is_atomic_add(gimple *stmt)
{
	tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;

	return callee && (fndecl_built_in_p(callee, BUILT_IN_ATOMIC_FETCH_ADD_8) ||
			  fndecl_built_in_p(callee, BUILT_IN_ATOMIC_ADD_FETCH_8));
}

bool pgo_rewrite(gimple_stmt_iterator *gsi)
{
	gimple *stmt = gsi_stmt(*gsi);
	gimple_seq code = NULL;
	unsigned int index;

	if (!is_atomic_add(stmt) || gimple_call_lhs(stmt) ||
	    !integer_onep(gimple_call_arg(stmt, 1)) ||
	    TREE_CODE(gimple_call_arg(stmt, 0)) != ADDR_EXPR)
		return false;
	tree counters =
		gcov_array(TREE_OPERAND(gimple_call_arg(stmt, 0), 0), COUNTER_PREFIX, &index);

	if (!counters)
		return false;
	index += start_of(counters);
	percpu_increment(&code, percpu_chunk(&code, index / CHUNK_COUNTERS), index);
	replace_statement(gsi, code);
	return true;
}

void pgo_finish(void)
{
	percpu_emit(block_size);
}
