// SPDX-License-Identifier: GPL-2.0
/*
 * GCC's own code records conditions and paths, with an atomic OR into an array for each
 * function. This moves those arrays into one for the object, and drops GCC's tables.
 */
#include "plugin.h"

#define ARRAY_PREFIX "__gcov" /* and then the kind of counter */

/* Returns where GCC's @array starts among the object's words, and makes room for it if it is new. */
static unsigned int first_word(tree array, gcno_function &fn)
{
	unsigned int kind = atoi(name_of(array) + strlen(ARRAY_PREFIX));
	unsigned int count = tree_to_uhwi(DECL_SIZE_UNIT(array)) / 8;

	for (const bit_set &set : fn.bit_sets)
		if (set.kind == kind)
			return set.first;
	fn.bit_sets.push_back({ kind, gcno.bit_words, count });
	gcno.bit_words += count;
	return fn.bit_sets.back().first;
}

static tree word_address(unsigned int word)
{
	tree words = assembler_variable("__profbuf_bits", build_array_type(uint64_type_node, NULL));

	return build_fold_addr_expr(
		build4(ARRAY_REF, uint64_type_node, words, size_int(word), NULL_TREE, NULL_TREE));
}

/* A microcontroller has no atomic OR of 64 bits, so firmware calls the library for it. */
static void redirect_or(gimple_stmt_iterator *gsi, gimple *call, unsigned int word)
{
	tree bits = gimple_call_arg(call, 1);

	gimple_call_set_arg(call, 0, word_address(word));
	if (counting != COUNT_NARROW && counting != COUNT_HITS)
		return;
	tree type = build_function_type_list(void_type_node, ptr_type_node, TREE_TYPE(bits), NULL);

	unlink_stmt_vdef(call);
	gsi_replace(gsi,
		    gimple_build_call(hook_decl("profbuf_count_bits", type), 2, word_address(word),
				      bits),
		    false);
}

void bitsets_redirect(gimple_stmt_iterator *gsi, gcno_function &fn)
{
	gimple *stmt = gsi_stmt(*gsi);
	tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL;
	unsigned int word;

	/* GCC's code for paths also loads the word, and does not use the result. */
	if (gimple_assign_load_p(stmt) &&
	    gcov_array(gimple_assign_rhs1(stmt), ARRAY_PREFIX, &word)) {
		gimple_assign_set_rhs_from_tree(gsi,
						build_zero_cst(TREE_TYPE(gimple_get_lhs(stmt))));
		update_stmt(gsi_stmt(*gsi));
	}
	if (!callee || !fndecl_built_in_p(callee, BUILT_IN_ATOMIC_FETCH_OR_8) ||
	    TREE_CODE(gimple_call_arg(stmt, 0)) != ADDR_EXPR)
		return;
	if (tree array = gcov_array(TREE_OPERAND(gimple_call_arg(stmt, 0), 0), ARRAY_PREFIX, &word))
		redirect_or(gsi, stmt, first_word(array, fn) + word);
}

void bitsets_drop_tables(void *, void *)
{
	std::vector<varpool_node *> unused;
	varpool_node *node;

	FOR_EACH_VARIABLE(node)
	{
		if (DECL_SOURCE_LOCATION(node->decl) == BUILTINS_LOCATION &&
		    (has_prefix(name_of(node->decl), ARRAY_PREFIX) ||
		     strstr(name_of(node->decl), "LPBX")))
			unused.push_back(node);
	}
	for (varpool_node *variable : unused)
		variable->remove();
}
