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

/* GCC exports these, but does not install their headers. */
int gcov_close(void);
void init_node_map(bool local);
void del_node_map(void);
void coverage_init_file(void);

/* An edge with no marker has the count of all that enter its block. */
static std::vector<addition> unmarked_edges;

long marked_edge(const gimple *stmt)
{
	const gasm *marker = dyn_cast<const gasm *>(stmt);

	if (!marker || strcmp(gimple_asm_string(marker), MARKER_TEXT))
		return -1;
	return tree_to_shwi(TREE_VALUE(gimple_asm_input_op(marker, 0)));
}

static gimple *make_marker(unsigned int id)
{
	return build_asm(MARKER_TEXT, NULL,
			 { asm_operand("i", build_int_cst(unsigned_type_node, id)) });
}

bool may_be_counted(tree function_decl)
{
	tree attributes = DECL_ATTRIBUTES(function_decl);

	/* Linux's noinstr code may have no per-CPU base. Before 5.14, only its section marks it. */
	return !lookup_attribute("no_profile_instrument_function", attributes) &&
	       !lookup_attribute("naked", attributes) &&
	       !has_prefix(DECL_SECTION_NAME(function_decl), ".noinstr.text");
}

static bool is_covered(cgraph_node *node)
{
	tree decl = node->decl;

	/* Leave out a library's "extern inline" copies of its functions, such as memcpy(). */
	if (DECL_EXTERNAL(decl) && (DECL_IN_SYSTEM_HEADER(decl) || fndecl_built_in_p(decl)))
		return false;
	return gimple_has_body_p(decl) && DECL_SOURCE_LOCATION(decl) != BUILTINS_LOCATION &&
	       may_be_counted(decl);
}

/* Has GCC add @fun to the .gcno. Debug statements hide their lines, so that -g changes no report. */
static void write_flow_graph(function *fun)
{
	std::vector<std::pair<gimple *, location_t>> hidden;

	for_each_statement(fun, [&](gimple_stmt_iterator *gsi) {
		if (!is_gimple_debug(gsi_stmt(*gsi)))
			return;
		hidden.emplace_back(gsi_stmt(*gsi), gimple_location(gsi_stmt(*gsi)));
		gimple_set_location(gsi_stmt(*gsi), UNKNOWN_LOCATION);
	});
	branch_prob(false);
	for (auto &stmt : hidden)
		gimple_set_location(stmt.first, stmt.second);
	free_dominance_info(CDI_DOMINATORS);
	free_dominance_info(CDI_POST_DOMINATORS);
}

/* Finds the edge to block @to of the .gcno. GCC may have split it to count conditions or paths. */
static edge find_cfg_edge(basic_block from, unsigned int to, unsigned int gcno_blocks)
{
	edge_iterator ei;
	edge e;

	FOR_EACH_EDGE(e, ei, from->succs)
	{
		basic_block end = e->dest;

		while ((unsigned int)end->index >= gcno_blocks)
			end = single_succ(end);
		if ((unsigned int)end->index == to)
			return e;
	}
	gcc_unreachable();
}

/* A marker before __builtin_unreachable() would keep the optimisers from deleting the branch. */
static bool leads_to_unreachable(edge e)
{
	gimple_stmt_iterator gsi = gsi_start_nondebug_after_labels_bb(e->dest);

	return !gsi_end_p(gsi) && gimple_call_builtin_p(gsi_stmt(gsi), BUILT_IN_UNREACHABLE);
}

/*
 * If a block has one outgoing edge, that edge's count is the sum of the incoming ones, since
 * GCC gives a block that ends in a call a second, fake edge. Such an edge needs no marker,
 * unless it leads backwards: every loop must have a marker.
 */
static void mark_edges(function *fun, const gcno_function &fn)
{
	unsigned int count = fn.blocks.size();
	std::vector<std::vector<const gcno_edge *>> entering(count);

	for (const gcno_block &block : fn.blocks)
		for (const gcno_edge &e : block.edges)
			entering[e.to].push_back(&e);

	for (unsigned int from = 0; from < count; from++) {
		bool single_exit = from != ENTRY_BLOCK && fn.blocks[from].edges.size() == 1;

		for (const gcno_edge *in : entering[from])
			single_exit &= !(in->flags & PROFBUF_EDGE_FAKE);
		for (const gcno_edge &out : fn.blocks[from].edges) {
			if (out.flags & PROFBUF_EDGE_FAKE)
				continue;
			edge e = find_cfg_edge(BASIC_BLOCK_FOR_FN(fun, from), out.to, count);

			if (out.to != EXIT_BLOCK && leads_to_unreachable(e))
				continue;
			if (single_exit && (out.to > from || out.to == EXIT_BLOCK))
				for (const gcno_edge *in : entering[from])
					unmarked_edges.push_back({ out.id, in->id });
			else if (!(e->flags & EDGE_ABNORMAL))
				gsi_insert_on_edge(e, make_marker(out.id));
		}
	}
	gsi_commit_edge_inserts();
}

/* A call of a function that was const or pure now has an effect, and must not be merged. */
static void refresh_call(gimple_stmt_iterator *gsi)
{
	gcall *call = dyn_cast<gcall *>(gsi_stmt(*gsi));
	tree callee = call ? gimple_call_fndecl(call) : NULL_TREE;

	if (!callee)
		return;
	tree type = gimple_call_fntype(call);

	if (TYPE_READONLY(type) && !TREE_READONLY(callee))
		gimple_call_set_fntype(
			call, build_qualified_type(type, TYPE_QUALS(type) & ~TYPE_QUAL_CONST));
	update_stmt(call);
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
		write_flow_graph(cfun);
		pop_cfun();
	}
	del_node_map();
	if (gcov_close())
		fatal_error(UNKNOWN_LOCATION, "profbuf: cannot write the %<.gcno%> file: %m");

	gcno_read();
	gcc_assert(gcno.functions.size() == covered.size());
	for (size_t i = 0; i < covered.size(); i++) {
		push_cfun(DECL_STRUCT_FUNCTION(covered[i]->decl));
		for_each_statement(cfun,
				   [&](auto *gsi) { bitsets_redirect(gsi, gcno.functions[i]); });
		mark_edges(cfun, gcno.functions[i]);
		pop_cfun();
		covered[i]->set_const_flag(false, false);
		covered[i]->set_pure_flag(false, false);
	}
	FOR_EACH_DEFINED_FUNCTION(node)
	{
		if (!gimple_has_body_p(node->decl))
			continue;
		push_cfun(DECL_STRUCT_FUNCTION(node->decl));
		for_each_statement(cfun, refresh_call);
		mark_virtual_operands_for_renaming(cfun);
		update_ssa(TODO_update_ssa);
		cgraph_edge::rebuild_edges();
		pop_cfun();
	}
	return 0;
}

void markers_add_sums(void)
{
	gcno.additions.insert(gcno.additions.end(), unmarked_edges.begin(), unmarked_edges.end());
}
