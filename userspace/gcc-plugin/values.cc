// SPDX-License-Identifier: GPL-2.0
/*
 * Sends value profiles to profbuf's hooks, in module/core/values.h, and not to libgcov's.
 *
 * For an indirect call, GCC has the caller leave a note in a thread-local variable,
 * and the callee count itself at the site that the note names. An interrupt that
 * calls the same function would take a note that was not meant for it. So here
 * there is no note: the caller counts the address that it is about to call, and
 * each object lists its functions' addresses with the ids by which GCC knows them.
 */
#include "plugin.h"

#define NOTE_VARIABLE "__gcov_indirect_call"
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
	char *name;
	unsigned long id;
};

/* The ids of the functions that could be called indirectly, by DECL_UID. */
static hash_map<int_hash<int, -1, -2>, unsigned long> *ids;
static vec<call_target> targets;

static bool is_in_note(tree reference)
{
	return TREE_CODE(reference) == COMPONENT_REF &&
	       !strcmp(name_of(TREE_OPERAND(reference, 0)), NOTE_VARIABLE);
}

static void replace(gimple_stmt_iterator *at, gimple *statement)
{
	gimple *old = gsi_stmt(*at);

	unlink_stmt_vdef(old);
	gsi_replace(at, statement, false);
	release_defs(old);
}

static bool rewrite_call(gimple_stmt_iterator *at)
{
	gimple *call = gsi_stmt(*at);
	tree callee = gimple_call_fndecl(call);

	if (begins(name_of(callee), CALLEE_HOOK)) {
		if (!ids)
			ids = new hash_map<int_hash<int, -1, -2>, unsigned long>;
		ids->put(DECL_UID(current_function_decl), tree_to_uhwi(gimple_call_arg(call, 0)));
		replace(at, gimple_build_nop());
		return true;
	}
	for (const auto &names : hooks) {
		if (begins(name_of(callee), names.gcc)) {
			gimple_call_set_fndecl(call, hook(names.own, TREE_TYPE(callee)));
			update_stmt(call);
			return true;
		}
	}
	return false;
}

/* A caller writes the note in two steps, the site and then the target. A callee reads it. */
static bool rewrite_assignment(gimple_stmt_iterator *at, tree *site)
{
	tree value = gimple_assign_rhs1(gsi_stmt(*at));

	if (is_in_note(value)) {
		gimple_assign_set_rhs_from_tree(at, null_pointer_node);
		update_stmt(gsi_stmt(*at));
	} else if (!is_in_note(gimple_assign_lhs(gsi_stmt(*at)))) {
		return false;
	} else if (!*site) {
		*site = value;
		replace(at, gimple_build_nop());
	} else {
		tree type = build_function_type_list(void_type_node, TREE_TYPE(*site),
						     ptr_type_node, NULL_TREE);

		replace(at, gimple_build_call(hook("profbuf_value_call", type), 2, *site, value));
		*site = NULL_TREE;
	}
	return true;
}

bool values_rewrite(function *fun)
{
	bool changed = false;
	basic_block block;

	FOR_EACH_BB_FN(block, fun)
	{
		tree site = NULL_TREE;

		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			if (is_gimple_call(gsi_stmt(at)))
				changed |= rewrite_call(&at);
			else if (gimple_assign_single_p(gsi_stmt(at)))
				changed |= rewrite_assignment(&at, &site);
		}
		gcc_assert(!site);
	}
	return changed;
}

void values_note_target(void *, void *)
{
	tree decl = current_function_decl;
	const unsigned long *id = ids ? ids->get(DECL_UID(decl)) : NULL;
	const char *section = DECL_SECTION_NAME(decl);

	/* The kernel frees or drops such text, and its addresses then mean something else. */
	if (begins(section, ".init") || begins(section, ".exit"))
		return;
	if (id && !cgraph_node::get(decl)->only_called_directly_p())
		targets.safe_push({ xstrdup(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl))), *id });
}

/* The list is of struct profbuf_call_target, and module/kbuild/anchor.h points to it. */
void values_finish(void)
{
	fprintf(asm_out_file,
		"\t.pushsection profbuf_targets, \"%s\"\n"
		"\t.balign %d\n"
		".Lprofbuf_targets:\n",
		flag_pic ? "aw" : "a", (int)(POINTER_SIZE / BITS_PER_UNIT));
	for (unsigned int i = 0; i < targets.length(); i++) {
		fputs("\t.dc.a ", asm_out_file);
		assemble_name(asm_out_file, targets[i].name);
		fprintf(asm_out_file, ", %lu\n", targets[i].id);
	}
	/*
	 * GCC's own code stamps the time order from this counter, of which the linker
	 * keeps one for the image. Merge functions are only ever compared with NULL.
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
