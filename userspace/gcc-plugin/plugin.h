/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The types and functions that the files of profbuf's GCC plugin share. For coverage, the
 * plugin replaces GCC's counters, in these steps:
 *
 *	jumps.cc	keeps a block for each break, continue and goto
 *	markers.cc	has GCC write the .gcno before it optimises, and marks each edge
 *	placement.cc	turns the markers that survive optimisation into few counters
 *	counters.cc	makes the instructions that count
 *	gcno.cc		adds to the .gcno how each edge's count is a sum of counters
 *	table.cc	emits the counters, and the object's table
 *
 * For a profile-guided build, GCC's counters stay, and pgo.cc and values.cc adapt them.
 */
#ifndef PROFBUF_PLUGIN_H
#define PROFBUF_PLUGIN_H

#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

/* GCC's headers depend on their order. */
/* clang-format off */
#include "gcc-plugin.h"
#include "bversion.h"
#include "tree.h"
#include "tree-iterator.h"
#include "context.h"
#include "tree-pass.h"
#include "basic-block.h"
#include "function.h"
#include "cfganal.h"
#include "gimple.h"
#include "gimple-iterator.h"
#include "ssa.h"
#include "cgraph.h"
#include "stringpool.h"
#include "attribs.h"
#include "fold-const.h"
#include "memmodel.h"
#include "tree-cfg.h"
#include "cfgcleanup.h"
#include "tree-dfa.h"
#include "tree-into-ssa.h"
#include "value-prof.h"
#include "output.h"
#include "diagnostic-core.h"
/* clang-format on */

#include "../../include/profbuf/notes.h"

struct gcno_record {
	unsigned int tag;
	std::string body;
};

/* An edge of a flow graph in the .gcno. Its id is the number of the value that holds its count. */
struct gcno_edge {
	unsigned int to, flags, id;
};

struct gcno_block {
	std::vector<gcno_edge> edges;
	std::string lines; /* the body of its LINES record, if it has one */
};

/* The range of the object's bit words that holds one function's conditions or paths. */
struct bit_set {
	unsigned int kind, first, count;
};

struct gcno_function {
	std::string head; /* the body of its FUNCTION record */
	std::vector<gcno_block> blocks;
	std::vector<gcno_record> other_records; /* for conditions and paths; copied unchanged */
	std::vector<bit_set> bit_sets;
};

/* The host adds value @from to value @to. A value is a counter, a partial sum or an edge's count. */
struct addition {
	unsigned int to, from;
};

struct gcno_file {
	std::string path, header;
	std::vector<gcno_function> functions; /* once written, only those that can run */
	unsigned int value_count;
	std::vector<unsigned int> counters; /* the number of each counter's value */
	std::vector<addition> additions; /* a value is complete before it is added to another */
	unsigned int bit_words;
};

enum counting {
	COUNT_NOTHING,
	COUNT_PER_CPU,
	COUNT_ATOMIC,
	COUNT_NARROW, /* 32 bits, through the firmware library */
	COUNT_HITS, /* a byte that says only whether the code ran */
};

extern enum counting counting;
extern struct gcno_file gcno;

/* util.cc */
bool has_prefix(const char *text, const char *prefix);
const char *name_of(tree decl);
tree hook_decl(const char *name, tree type);
void make_extern(tree variable);
tree assembler_variable(const char *name, tree type);
tree gcov_array(tree reference, const char *prefix, unsigned int *word);
tree asm_operand(const char *constraint, tree value);
gimple *build_asm(const char *text, tree output, std::initializer_list<tree> inputs);
tree add_offset(gimple_seq *code, tree pointer, tree offset);
void replace_statement(gimple_stmt_iterator *gsi, gimple_seq code);
void open_section(const char *name);

/* Calls @visit with an iterator at each statement of @fun. It may replace that statement. */
template <typename visitor> void for_each_statement(function *fun, visitor visit)
{
	basic_block block;

	FOR_EACH_BB_FN(block, fun)
	{
		for (auto gsi = gsi_start_bb(block); !gsi_end_p(gsi); gsi_next(&gsi))
			visit(&gsi);
	}
}

/* jumps.cc: the last two surround the pass that builds a function's flow graph. */
void jumps_after_parsing(void *function_decl, void *);
unsigned int jumps_before_graph(function *fun);
unsigned int jumps_after_graph(function *fun);

/* markers.cc */
unsigned int markers_insert(function *);
bool may_be_counted(tree function_decl);
long marked_edge(const gimple *stmt); /* its id, or -1 for any other statement */
void markers_add_sums(void);

/* bitsets.cc */
void bitsets_redirect(gimple_stmt_iterator *gsi, gcno_function &fn);
void bitsets_drop_tables(void *, void *);

/* placement.cc */
unsigned int placement_run(function *fun);
void placement_add_sums(void);

/* counters.cc: increments come between _begin() and _end(), which returns a pass's result. */
void counters_begin(void);
gimple_seq counters_increment(unsigned int index);
unsigned int counters_end(function *fun);
gimple *atomic_increment(tree address);
unsigned int counter_width(void);

/* In firmware, each function's counters are a piece. This has the first counter of each. */
extern std::vector<unsigned int> pieces;
std::string piece_name(size_t piece);

/* table.cc. The variables are the plugin's options. */
extern bool tables_in_elf, retain_counters;
bool is_for_firmware(void);
void table_emit(unsigned int stamp);

/* percpu.cc */
const char *percpu_unsupported(void);
tree percpu_chunk(gimple_seq *code, unsigned int chunk);
void percpu_increment(gimple_seq *code, tree chunk, unsigned int index);
void percpu_emit(unsigned int count);
#define CHUNK_COUNTERS 4096

/* gcno.cc */
void gcno_read(void);
unsigned int gcno_write(void); /* returns the stamp */
unsigned int gcno_version(void);

/* pgo.cc and values.cc: _rewrite() returns whether it changed the statement. */
bool pgo_rewrite(gimple_stmt_iterator *gsi);
void pgo_finish(void);
bool values_rewrite(gimple_stmt_iterator *gsi);
void values_record_target(void *, void *);
void values_finish(void);

#endif
