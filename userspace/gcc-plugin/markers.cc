// SPDX-License-Identifier: GPL-2.0
/*
 * Has GCC describe every function in the .gcno before any is inlined or optimised, and
 * then puts a marker on the edges of those graphs.
 *
 * A marker is an empty volatile asm that names its edge. The optimisers may copy it,
 * and delete it where it cannot run, but they keep it running as often as the edge would.
 */
#include "plugin.h"

#define MARKER_TEXT "profbuf marker"

/* GCC exports these, and keeps their headers to itself. */
int gcov_close(void);
void init_node_map(bool local);
void del_node_map(void);
void coverage_init_file(void);

/* An edge with no marker has the count of all that enter its block. */
static std::vector<addition> unmarked_edges;

long marked_edge(const gimple *statement)
{
	const gasm *marker = dyn_cast<const gasm *>(statement);

	if (!marker || strcmp(gimple_asm_string(marker), MARKER_TEXT))
		return -1;
	return tree_to_shwi(TREE_VALUE(gimple_asm_input_op(marker, 0)));
}

static gimple *make_marker(unsigned int id)
{
	vec<tree, va_gc> *inputs = NULL;

	vec_safe_push(inputs, asm_operand("i", build_int_cst(unsigned_type_node, id)));
	gasm *marker = gimple_build_asm_vec(MARKER_TEXT, inputs, NULL, NULL, NULL);

	gimple_asm_set_volatile(marker, true);
	return marker;
}

bool may_be_counted(tree function_decl)
{
	tree attributes = DECL_ATTRIBUTES(function_decl);

	/* Linux's noinstr code can run without a per-CPU base, and lacked the first before 5.14. */
	return !lookup_attribute("no_profile_instrument_function", attributes) &&
	       !lookup_attribute("naked", attributes) &&
	       !begins(DECL_SECTION_NAME(function_decl), ".noinstr.text");
}

static bool is_covered(cgraph_node *node)
{
	tree decl = node->decl;

	/* These are a library's inline stand-ins for its own functions. */
	if (DECL_EXTERNAL(decl) && (DECL_IN_SYSTEM_HEADER(decl) || fndecl_built_in_p(decl)))
		return false;
	return gimple_has_body_p(decl) && DECL_SOURCE_LOCATION(decl) != BUILTINS_LOCATION &&
	       may_be_counted(decl);
}

/* Debug statements lose their lines meanwhile, so that -g changes no report. */
static void describe(function *fun)
{
	std::vector<std::pair<gimple *, location_t>> hidden;
	basic_block block;

	FOR_EACH_BB_FN(block, fun)
	{
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			if (!is_gimple_debug(gsi_stmt(at)))
				continue;
			hidden.emplace_back(gsi_stmt(at), gimple_location(gsi_stmt(at)));
			gimple_set_location(gsi_stmt(at), UNKNOWN_LOCATION);
		}
	}
	branch_prob(false);
	for (auto &statement : hidden)
		gimple_set_location(statement.first, statement.second);
	free_dominance_info(CDI_DOMINATORS);
	free_dominance_info(CDI_POST_DOMINATORS);
}

/* The code for conditions and paths may have put blocks of its own on the edge. */
static edge find_noted_edge(basic_block from, unsigned int to, unsigned int noted_blocks)
{
	edge_iterator at;
	edge way;

	FOR_EACH_EDGE(way, at, from->succs)
	{
		basic_block end = way->dest;

		while ((unsigned int)end->index >= noted_blocks)
			end = single_succ(end);
		if ((unsigned int)end->index == to)
			return way;
	}
	gcc_unreachable();
}

/* A marker there would keep the optimisers from using the promise. */
static bool leads_nowhere(edge way)
{
	gimple_stmt_iterator at = gsi_start_nondebug_after_labels_bb(way->dest);

	return !gsi_end_p(at) && gimple_call_builtin_p(gsi_stmt(at), BUILT_IN_UNREACHABLE);
}

/*
 * What enters a block with one way out leaves by it, since GCC gives a block a second, fake
 * way out if it ends in a call. Such an edge needs no marker, unless it leads backwards:
 * a loop must have one.
 */
static void mark_edges(function *fun, const noted_function &noted)
{
	unsigned int count = noted.blocks.size();
	std::vector<std::vector<const noted_edge *>> entering(count);

	for (const noted_block &block : noted.blocks)
		for (const noted_edge &way : block.edges)
			entering[way.to].push_back(&way);

	for (unsigned int from = 0; from < count; from++) {
		bool plain = from != ENTRY_BLOCK && noted.blocks[from].edges.size() == 1;

		for (const noted_edge *in : entering[from])
			plain &= !(in->flags & PROFBUF_EDGE_FAKE);
		for (const noted_edge &out : noted.blocks[from].edges) {
			if (out.flags & PROFBUF_EDGE_FAKE)
				continue;
			edge way = find_noted_edge(BASIC_BLOCK_FOR_FN(fun, from), out.to, count);

			if (out.to != EXIT_BLOCK && leads_nowhere(way))
				continue;
			if (plain && (out.to > from || out.to == EXIT_BLOCK))
				for (const noted_edge *in : entering[from])
					unmarked_edges.push_back({ out.id, in->id });
			else if (!(way->flags & EDGE_ABNORMAL))
				gsi_insert_on_edge(way, make_marker(out.id));
		}
	}
	gsi_commit_edge_inserts();
}

/* A call of a function that was const or pure now has an effect, and must not be merged. */
static void refresh_calls(function *fun)
{
	basic_block block;

	FOR_EACH_BB_FN(block, fun)
	{
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			gcall *call = dyn_cast<gcall *>(gsi_stmt(at));
			tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;

			if (!callee)
				continue;
			tree type = gimple_call_fntype(call);

			if (TYPE_READONLY(type) && !TREE_READONLY(callee))
				gimple_call_set_fntype(
					call, build_qualified_type(type, TYPE_QUALS(type) &
										 ~TYPE_QUAL_CONST));
			update_stmt(call);
		}
	}
	mark_virtual_operands_for_renaming(fun);
	update_ssa(TODO_update_ssa);
	cgraph_edge::rebuild_edges();
}

unsigned int markers_insert(function *)
{
	std::vector<cgraph_node *> covered;
	cgraph_node *node;

#if BUILDING_GCC_MAJOR >= 16
	coverage_init_file();
#endif
	init_node_map(true);
	FOR_EACH_DEFINED_FUNCTION(node)
	{
		if (!is_covered(node))
			continue;
		covered.push_back(node);
		push_cfun(DECL_STRUCT_FUNCTION(node->decl));
		describe(cfun);
		pop_cfun();
	}
	del_node_map();
	if (gcov_close())
		fatal_error(UNKNOWN_LOCATION, "profbuf: cannot write the %<.gcno%> file: %m");

	notes_read();
	gcc_assert(object_notes.functions.size() == covered.size());
	for (size_t i = 0; i < covered.size(); i++) {
		push_cfun(DECL_STRUCT_FUNCTION(covered[i]->decl));
		bitsets_redirect(cfun, object_notes.functions[i]);
		mark_edges(cfun, object_notes.functions[i]);
		pop_cfun();
		covered[i]->set_const_flag(false, false);
		covered[i]->set_pure_flag(false, false);
	}
	FOR_EACH_DEFINED_FUNCTION(node)
	{
		if (!gimple_has_body_p(node->decl))
			continue;
		push_cfun(DECL_STRUCT_FUNCTION(node->decl));
		refresh_calls(cfun);
		pop_cfun();
	}
	return 0;
}

void markers_add_sums(void)
{
	object_notes.additions.insert(object_notes.additions.end(), unmarked_edges.begin(),
				      unmarked_edges.end());
}
