// SPDX-License-Identifier: GPL-2.0
/*
 * GCC's own code records conditions and paths, with an atomic OR into an array for each
 * function. This moves those arrays into one for the object, and drops GCC's tables.
 */
#include "plugin.h"

#define ARRAY_PREFIX "__gcov" /* and then the kind of counter */

/* The array of GCC's that @reference lies in, or NULL. */
static tree array_of(tree reference, unsigned int *word)
{
	poly_int64 offset;
	tree base = get_addr_base_and_unit_offset(reference, &offset);

	if (!base || !VAR_P(base) || !begins(name_of(base), ARRAY_PREFIX))
		return NULL_TREE;
	*word = offset.to_constant() / 8;
	return base;
}

static unsigned int first_word(tree array, noted_function &noted)
{
	unsigned int kind = atoi(name_of(array) + strlen(ARRAY_PREFIX));
	unsigned int count = tree_to_uhwi(DECL_SIZE_UNIT(array)) / 8;

	for (const bit_set &set : noted.bit_sets)
		if (set.kind == kind)
			return set.first;
	noted.bit_sets.push_back({ kind, object_notes.bit_words, count });
	object_notes.bit_words += count;
	return noted.bit_sets.back().first;
}

static tree word_address(unsigned int word)
{
	tree words = assembler_variable("__profbuf_bits", build_array_type(uint64_type_node, NULL));

	return build_fold_addr_expr(
		build4(ARRAY_REF, uint64_type_node, words, size_int(word), NULL_TREE, NULL_TREE));
}

/* A small core has no atomic operation of 64 bits, so there the library does it. */
static void redirect_or(gimple_stmt_iterator *at, gimple *call, unsigned int word)
{
	tree bits = gimple_call_arg(call, 1);

	gimple_call_set_arg(call, 0, word_address(word));
	if (counting != COUNT_NARROW && counting != COUNT_HITS)
		return;
	tree type = build_function_type_list(void_type_node, ptr_type_node, TREE_TYPE(bits), NULL);

	unlink_stmt_vdef(call);
	gsi_replace(
		at,
		gimple_build_call(hook("profbuf_count_bits", type), 2, word_address(word), bits),
		false);
}

void bitsets_redirect(function *fun, noted_function &noted)
{
	unsigned int word;
	basic_block block;
	tree array;

	FOR_EACH_BB_FN(block, fun)
	{
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			gimple *statement = gsi_stmt(at);
			tree callee =
				is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL;

			/* The code for paths also loads the word, and does not use it. */
			if (gimple_assign_load_p(statement) &&
			    array_of(gimple_assign_rhs1(statement), &word)) {
				gimple_assign_set_rhs_from_tree(
					&at, build_zero_cst(TREE_TYPE(gimple_get_lhs(statement))));
				update_stmt(gsi_stmt(at));
			}
			if (!callee || !fndecl_built_in_p(callee, BUILT_IN_ATOMIC_FETCH_OR_8) ||
			    TREE_CODE(gimple_call_arg(statement, 0)) != ADDR_EXPR)
				continue;
			array = array_of(TREE_OPERAND(gimple_call_arg(statement, 0), 0), &word);
			if (array)
				redirect_or(&at, statement, first_word(array, noted) + word);
		}
	}
}

void bitsets_drop_tables(void *, void *)
{
	std::vector<varpool_node *> unused;
	varpool_node *node;

	FOR_EACH_VARIABLE(node)
	{
		if (DECL_SOURCE_LOCATION(node->decl) == BUILTINS_LOCATION &&
		    (begins(name_of(node->decl), ARRAY_PREFIX) ||
		     strstr(name_of(node->decl), "LPBX")))
			unused.push_back(node);
	}
	for (varpool_node *variable : unused)
		variable->remove();
}
