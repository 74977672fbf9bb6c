// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each basic block that only jumps, as -O0 does. An optimising GCC drops such a block
 * before it writes the .gcno, and the line of a break or a return would then have no count.
 */
#include "plugin.h"

static int optimisation_level;

/* The gimplifier folds "if (x) break;" into one branch, unless the jump has a scope of its own. */
static tree wrap_lone_goto(tree *node, int *, void *)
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
		walk_tree_without_duplicates(&DECL_SAVED_TREE(decl), wrap_lone_goto, NULL);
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
		gimple_stmt_iterator gsi = gsi_start_nondebug_after_labels_bb(block);

		if (gsi_end_p(gsi))
			gsi_insert_before(&gsi, gimple_build_nop(), GSI_SAME_STMT);
	}
	return 0;
}
