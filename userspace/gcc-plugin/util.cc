// SPDX-License-Identifier: GPL-2.0
/*
 * Helpers that inspect and build GCC's trees and statements. They also declare what the
 * generated code refers to: profbuf's hooks, and variables that the plugin defines in assembler.
 */
#include "plugin.h"

bool has_prefix(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix));
}

const char *name_of(tree decl)
{
	return decl && DECL_P(decl) && DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "";
}

tree hook_decl(const char *name, tree type)
{
	if (cgraph_node *node = cgraph_node::get_for_asmname(get_identifier(name)))
		return node->decl;

	tree decl = build_fn_decl(name, type);

	SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
	DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL, DECL_ATTRIBUTES(decl));
	cgraph_node::get_create(decl);
	return decl;
}

/* Has @variable look as if another file defined it. */
void make_extern(tree variable)
{
	TREE_STATIC(variable) = 0;
	TREE_PUBLIC(variable) = 1;
	DECL_EXTERNAL(variable) = 1;
	DECL_VISIBILITY(variable) = VISIBILITY_HIDDEN;
	DECL_VISIBILITY_SPECIFIED(variable) = 1;
}

tree assembler_variable(const char *name, tree type)
{
	tree id = get_identifier(name);

	if (symtab_node *node = symtab_node::get_for_asmname(id))
		return node->decl;

	tree variable = build_decl(UNKNOWN_LOCATION, VAR_DECL, id, type);

	SET_DECL_ASSEMBLER_NAME(variable, id);
	DECL_ARTIFICIAL(variable) = 1;
	DECL_IGNORED_P(variable) = 1;
	TREE_ADDRESSABLE(variable) = 1;
	TREE_READONLY(variable) = TYPE_READONLY(type);
	make_extern(variable);
	varpool_node::get_create(variable);
	return variable;
}

/* Returns GCC's array of counters that holds @reference, if its name starts with @prefix. */
tree gcov_array(tree reference, const char *prefix, unsigned int *word)
{
	poly_int64 offset;
	tree base = get_addr_base_and_unit_offset(reference, &offset);

	if (!base || !VAR_P(base) || !has_prefix(name_of(base), prefix))
		return NULL_TREE;
	*word = offset.to_constant() / 8;
	return base;
}

tree asm_operand(const char *constraint, tree value)
{
	tree text = build_string(strlen(constraint) + 1, constraint);

	return build_tree_list(build_tree_list(NULL_TREE, text), value);
}

/* Builds an asm that sets the SSA name @output, or a volatile one if that is NULL. */
gimple *build_asm(const char *text, tree output, std::initializer_list<tree> inputs)
{
	vec<tree, va_gc> *in = NULL, *out = NULL;

	for (tree input : inputs)
		vec_safe_push(in, input);
	if (output)
		vec_safe_push(out, asm_operand("=r", output));
	gasm *stmt = gimple_build_asm_vec(text, in, out, NULL, NULL);

	gimple_asm_set_volatile(stmt, !output);
	if (output)
		SSA_NAME_DEF_STMT(output) = stmt;
	return stmt;
}

tree add_offset(gimple_seq *code, tree pointer, tree offset)
{
	tree sum = make_ssa_name(TREE_TYPE(pointer));

	gimple_seq_add_stmt(code, gimple_build_assign(sum, POINTER_PLUS_EXPR, pointer, offset));
	return sum;
}

void replace_statement(gimple_stmt_iterator *gsi, gimple_seq code)
{
	gimple *old = gsi_stmt(*gsi);

	unlink_stmt_vdef(old);
	gsi_replace_with_seq(gsi, code, false);
	release_defs(old);
}

/* Opens a section for addresses. A position-independent program must be able to relocate them. */
void open_section(const char *name)
{
	fprintf(asm_out_file, "\t.pushsection %s, \"%s\"\n", name, flag_pic ? "aw" : "a");
}
