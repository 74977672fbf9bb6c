// SPDX-License-Identifier: GPL-2.0
/*
 * Turns each atomic increment of an arc counter into "incq %gs:offset(chunk)".
 *
 * The object's counters are gathered into one block, and cut into chunks of the
 * most that the kernel's per-CPU allocator gives. The code reaches a chunk through
 * a pointer, which the runtime aims at per-CPU memory: see module/linux/percpu.c.
 *
 * This happens before the optimisers, to which an atomic operation is a barrier
 * and this is not. To them the pointer is a constant, so they load it once.
 */
#include "plugin.h"

#define CHUNK_COUNTERS 4096
#define COUNTER_PREFIX "__gcov0"

/* Where each function's counters start in the block, by the id of their variable. */
static hash_map<int_hash<int, -1, -2>, unsigned int> *starts;
static unsigned int block_size;

const char *percpu_obstacle(void)
{
#ifdef TARGET_SSE2
	bool x86_64 = TARGET_LP64;
#else
	bool x86_64 = false;
#endif

	if (!x86_64)
		return "per-CPU counters are for x86-64 only; leave them out to get atomic ones";
	if (flag_lto)
		return "per-CPU counters do not work with -flto; leave out one or the other";
	if (flag_profile_update == PROFILE_UPDATE_SINGLE)
		return "per-CPU counters need -fprofile-update=atomic";
	return NULL;
}

/* Has @variable, which this plugin defines in assembler, look as if another file did. */
static void declare_only(tree variable)
{
	TREE_STATIC(variable) = 0;
	TREE_PUBLIC(variable) = 1;
	DECL_EXTERNAL(variable) = 1;
	DECL_VISIBILITY(variable) = VISIBILITY_HIDDEN;
	DECL_VISIBILITY_SPECIFIED(variable) = 1;
}

static unsigned int start_of(tree counters)
{
	bool known;

	if (!starts)
		starts = new hash_map<int_hash<int, -1, -2>, unsigned int>;
	unsigned int &start = starts->get_or_insert(DECL_UID(counters), &known);

	if (known)
		return start;
	start = block_size;
	block_size += tree_to_uhwi(DECL_SIZE_UNIT(counters)) / 8;

	fputs("\t.set ", asm_out_file);
	assemble_name(asm_out_file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(counters)));
	fprintf(asm_out_file, ", .Lprofbuf_block + %lu\n", 8UL * start);
	declare_only(counters);
	SET_DECL_ALIGN(counters, 64);
	varpool_node::get_create(counters)->definition = false;
	return start;
}

/* Which of the two GCC uses for a counter depends on its version. */
static bool is_atomic_add(gimple *statement)
{
	tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;

	return callee && (fndecl_built_in_p(callee, BUILT_IN_ATOMIC_FETCH_ADD_8) ||
			  fndecl_built_in_p(callee, BUILT_IN_ATOMIC_ADD_FETCH_8));
}

/* The counter's index in the block, or -1 if @statement is anything else. */
static long incremented_by(gimple *statement)
{
	poly_int64 offset;

	if (!is_atomic_add(statement))
		return -1;
	tree address = gimple_call_arg(statement, 0);

	if (gimple_call_lhs(statement) || !integer_onep(gimple_call_arg(statement, 1)) ||
	    TREE_CODE(address) != ADDR_EXPR)
		return -1;
	tree base = get_addr_base_and_unit_offset(TREE_OPERAND(address, 0), &offset);

	if (!base || !VAR_P(base) || !DECL_NAME(base) ||
	    strncmp(IDENTIFIER_POINTER(DECL_NAME(base)), COUNTER_PREFIX, strlen(COUNTER_PREFIX)))
		return -1;
	return start_of(base) + offset.to_constant() / 8;
}

static tree chunk_pointer(unsigned int chunk)
{
	char name[32];

	snprintf(name, sizeof(name), "__profbuf_chunk%u", chunk);
	tree id = get_identifier(name);

	if (symtab_node *node = symtab_node::get_for_asmname(id))
		return node->decl;

	tree pointer = build_decl(UNKNOWN_LOCATION, VAR_DECL, id, size_type_node);

	SET_DECL_ASSEMBLER_NAME(pointer, id);
	DECL_ARTIFICIAL(pointer) = 1;
	DECL_IGNORED_P(pointer) = 1;
	TREE_READONLY(pointer) = 1;
	declare_only(pointer);
	varpool_node::get_create(pointer);
	return pointer;
}

static tree operand(const char *constraint, tree value)
{
	tree text = build_string(strlen(constraint) + 1, constraint);

	return build_tree_list(build_tree_list(NULL_TREE, text), value);
}

static void replace(gimple_stmt_iterator *at, unsigned long index)
{
	tree chunk = make_ssa_name(size_type_node);
	vec<tree, va_gc> *inputs = NULL;
	gimple *old = gsi_stmt(*at);

	vec_safe_push(inputs, operand("i", size_int(index % CHUNK_COUNTERS * 8)));
	vec_safe_push(inputs, operand("r", chunk));
	gasm *increment = gimple_build_asm_vec("incq %%gs:%c0(%1)", inputs, NULL, NULL, NULL);

	/*
	 * Volatile keeps it on its side of each call, where a snapshot may find the task.
	 * On x86, GCC takes every asm to change the flags.
	 */
	gimple_asm_set_volatile(increment, true);
	gsi_insert_before(at, gimple_build_assign(chunk, chunk_pointer(index / CHUNK_COUNTERS)),
			  GSI_SAME_STMT);
	unlink_stmt_vdef(old);
	gsi_replace(at, increment, false);
	release_defs(old);
}

bool percpu_rewrite(function *fun)
{
	bool changed = false;
	basic_block block;

	FOR_EACH_BB_FN(block, fun)
	{
		for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
			long index = incremented_by(gsi_stmt(at));

			if (index >= 0) {
				replace(&at, index);
				changed = true;
			}
		}
	}
	return changed;
}

/* The table is a struct profbuf_block, and module/kbuild/anchor.h points to it. */
void percpu_finish(void)
{
	fprintf(asm_out_file,
		"\t.pushsection profbuf_counters, \"aw\", @nobits\n"
		"\t.balign 8\n"
		".Lprofbuf_block: .org . + %lu\n"
		"\t.popsection\n"
		"\t.pushsection .data..read_mostly, \"aw\"\n"
		"\t.balign 8\n"
		".Lprofbuf_table: .quad .Lprofbuf_block, %u, .Lprofbuf_pointers\n"
		".Lprofbuf_pointers:\n",
		8UL * block_size, block_size);
	for (unsigned int chunk = 0; chunk * CHUNK_COUNTERS < block_size; chunk++)
		fprintf(asm_out_file, "__profbuf_chunk%u: .quad .Lprofbuf_block + %lu\n", chunk,
			8UL * chunk * CHUNK_COUNTERS);
	fputs("\t.popsection\n", asm_out_file);
}
