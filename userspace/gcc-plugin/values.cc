// SPDX-License-Identifier: GPL-2.0
/*
 * Sends value profiles to profbuf's hooks, in module/core/values.h, and not to libgcov's.
 *
 * For an indirect call, GCC has the caller store the site and the target in a thread-local
 * variable, from which the callee counts the call. An interrupt that called the same function
 * would be counted at that site. So here the caller counts the address that it is about to
 * call, and each object lists its functions' addresses with the ids by which GCC knows them.
 */
#include "plugin.h"

#define INDIRECT_CALL_VARIABLE "__gcov_indirect_call"
#define CALLEE_HOOK "__gcov_indirect_call_profiler"

/* Each of GCC's names also comes with "_atomic" at its end. */
static const struct {
	const char *gcc, *own;
} hooks[] = {
	{ "__gcov_interval_profiler", "profbuf_value_interval" },
	{ "__gcov_pow2_profiler", "profbuf_value_pow2" },
	{ "__gcov_topn_values_profiler", "profbuf_value_topn" },
	{ "__gcov_average_profiler", "profbuf_value_average" },
	{ "__gcov_ior_profiler", "profbuf_value_bits" },
};

struct call_target {
	std::string name;
	unsigned long id;
};

/* The ids of the functions that could be called indirectly, by DECL_UID. */
static std::map<unsigned int, unsigned long> ids;
static std::vector<call_target> targets;

static bool is_indirect_call_field(tree reference)
{
	return TREE_CODE(reference) == COMPONENT_REF &&
	       !strcmp(name_of(TREE_OPERAND(reference, 0)), INDIRECT_CALL_VARIABLE);
}

static bool rewrite_call(gimple_stmt_iterator *gsi)
{
	gimple *call = gsi_stmt(*gsi);
	tree callee = gimple_call_fndecl(call);

	if (has_prefix(name_of(callee), CALLEE_HOOK)) {
		ids[DECL_UID(current_function_decl)] = tree_to_uhwi(gimple_call_arg(call, 0));
		replace_statement(gsi, gimple_build_nop());
		return true;
	}
	for (const auto &names : hooks) {
		if (has_prefix(name_of(callee), names.gcc)) {
			gimple_call_set_fndecl(call, hook_decl(names.own, TREE_TYPE(callee)));
			update_stmt(call);
			return true;
		}
	}
	return false;
}

/* A caller stores to GCC's variable twice, the site and then the target. A callee loads from it. */
static bool rewrite_assignment(gimple_stmt_iterator *gsi, tree *site)
{
	tree value = gimple_assign_rhs1(gsi_stmt(*gsi));

	if (is_indirect_call_field(value)) {
		gimple_assign_set_rhs_from_tree(gsi, null_pointer_node);
		update_stmt(gsi_stmt(*gsi));
	} else if (!is_indirect_call_field(gimple_assign_lhs(gsi_stmt(*gsi)))) {
		return false;
	} else if (!*site) {
		*site = value;
		replace_statement(gsi, gimple_build_nop());
	} else {
		tree type = build_function_type_list(void_type_node, TREE_TYPE(*site),
						     ptr_type_node, NULL_TREE);

		replace_statement(gsi, gimple_build_call(hook_decl("profbuf_value_call", type), 2,
							 *site, value));
		*site = NULL_TREE;
	}
	return true;
}

bool values_rewrite(gimple_stmt_iterator *gsi)
{
	static tree site; /* set between a caller's two stores, which are in one block */
	gimple *stmt = gsi_stmt(*gsi);
	bool changed = false;

	if (is_gimple_call(stmt))
		changed = rewrite_call(gsi);
	else if (gimple_assign_single_p(stmt))
		changed = rewrite_assignment(gsi, &site);
	gcc_assert(!site || !gsi_one_before_end_p(*gsi));
	return changed;
}

void values_record_target(void *, void *)
{
	tree decl = current_function_decl;
	auto id = ids.find(DECL_UID(decl));
	const char *section = DECL_SECTION_NAME(decl);

	/* The kernel frees or discards these sections, and may reuse their addresses. */
	if (has_prefix(section, ".init") || has_prefix(section, ".exit"))
		return;
	if (id != ids.end() && !cgraph_node::get(decl)->only_called_directly_p())
		targets.push_back({ IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)), id->second });
}

/* The list is of struct profbuf_call_target, and module/kbuild/anchor.h points to it. */
void values_finish(void)
{
	open_section("profbuf_targets");
	fprintf(asm_out_file, "\t.balign %d\n.Lprofbuf_targets:\n", POINTER_SIZE / BITS_PER_UNIT);
	for (const call_target &target : targets) {
		fputs("\t.dc.a ", asm_out_file);
		assemble_name(asm_out_file, target.name.c_str());
		fprintf(asm_out_file, ", %lu\n", target.id);
	}
	/*
	 * GCC's own code numbers the first calls of functions from this counter, of which
	 * the linker keeps one for the image. Merge functions are only ever compared with NULL.
	 */
	fputs(".Lprofbuf_targets_end:\n"
	      "\t.popsection\n"
	      "\t.pushsection .bss\n"
	      "\t.balign 8\n"
	      "\t.weak __gcov_time_profiler_counter\n"
	      "\t.hidden __gcov_time_profiler_counter\n"
	      "__gcov_time_profiler_counter: .zero 8\n"
	      "\t.popsection\n"
	      "\t.set __gcov_merge_ior, 1\n"
	      "\t.set __gcov_merge_topn, 1\n"
	      "\t.set __gcov_merge_time_profile, 1\n",
	      asm_out_file);
}
