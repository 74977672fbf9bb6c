// SPDX-License-Identifier: GPL-2.0
/*
 * Declarations of what the generated code refers to: profbuf's hooks, and variables
 * that the plugin defines in assembler once it knows their size.
 */
#include "plugin.h"

bool begins(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix));
}

const char *name_of(tree decl)
{
	return decl && DECL_P(decl) && DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : "";
}

tree hook(const char *name, tree type)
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
void declare_only(tree variable)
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
	declare_only(variable);
	varpool_node::get_create(variable);
	return variable;
}

tree asm_operand(const char *constraint, tree value)
{
	tree text = build_string(strlen(constraint) + 1, constraint);

	return build_tree_list(build_tree_list(NULL_TREE, text), value);
}
