// SPDX-License-Identifier: GPL-2.0
/*
 * When it optimises, GCC drops a block that only jumps before it has written any .gcno, and
 * with it the line of a break or a return. This keeps such blocks, as -O0 does.
 */
#include "plugin.h"

static int optimisation_level;

/* GCC would send "if (x) break;" straight to the label. It does not look into a scope. */
static tree keep_jump_apart(tree *node, int *, void *)
{
	for (int arm = 1; TREE_CODE(*node) == COND_EXPR && arm <= 2; arm++) {
		tree &body = TREE_OPERAND(*node, arm);
		tree jump = expr_single(body);

		if (jump && TREE_CODE(jump) == GOTO_EXPR && EXPR_HAS_LOCATION(jump) &&
		    EXPR_HAS_LOCATION(*node) && EXPR_LOCATION(jump) != EXPR_LOCATION(*node)) {
			body = build3(BIND_EXPR, void_type_node, NULL_TREE, body, NULL_TREE);
			TREE_SIDE_EFFECTS(body) = 1;
		}
	}
	return NULL_TREE;
}

void jumps_after_parsing(void *function_decl, void *)
{
	tree decl = (tree)function_decl;

	if (decl && TREE_CODE(decl) == FUNCTION_DECL && optimize)
		walk_tree_without_duplicates(&DECL_SAVED_TREE(decl), keep_jump_apart, NULL);
}

unsigned int jumps_before_graph(function *)
{
	optimisation_level = optimize;
	optimize = 0;
	return 0;
}

/* A statement in each empty block keeps it until the .gcno is written. */
unsigned int jumps_after_graph(function *fun)
{
	basic_block block;

	optimize = optimisation_level;
	FOR_EACH_BB_FN(block, fun)
	{
		gimple_stmt_iterator at = gsi_start_nondebug_after_labels_bb(block);

		if (gsi_end_p(at))
			gsi_insert_before(&at, gimple_build_nop(), GSI_SAME_STMT);
	}
	return 0;
}
