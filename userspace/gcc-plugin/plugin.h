/* SPDX-License-Identifier: GPL-2.0 */
/*
 * profbuf's GCC plugin. For coverage it takes the place of GCC's counters:
 *
 *	jumps.cc	keeps a block for each break, continue and goto
 *	markers.cc	has GCC write the .gcno before it optimises, and marks each edge
 *	placement.cc	turns the markers that survive optimisation into few counters
 *	counters.cc	makes the instructions that count, and the object's table
 *	notes.cc	adds to the .gcno how each edge's count is a sum of counters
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

/* The flow graphs of the .gcno. The plugin gives each edge an id, unique in the object. */
struct noted_edge {
	unsigned int to, flags, id;
};

struct noted_block {
	std::vector<noted_edge> edges;
	std::string lines; /* the body of its record, if it has one */
};

/* A function's words for conditions or paths, among the object's. */
struct bit_set {
	unsigned int kind, first, count;
};

struct noted_function {
	std::string head; /* the body of its record */
	std::vector<noted_block> blocks;
	std::string rest; /* whole records of conditions and paths */
	std::vector<bit_set> bit_sets;
};

/* Counts are values: an edge's, a counter's or a partial sum's. The host adds them up. */
struct addition {
	unsigned int to, from;
};

struct notes {
	std::string path, header;
	std::vector<noted_function> functions; /* once written, only those that can run */
	unsigned int value_count;
	std::vector<unsigned int> counters; /* the value of each */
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
extern struct notes object_notes;

/* symbols.cc */
bool begins(const char *text, const char *prefix);
const char *name_of(tree decl);
tree hook(const char *name, tree type);
void declare_only(tree variable);
tree assembler_variable(const char *name, tree type);
tree asm_operand(const char *constraint, tree value);

/* jumps.cc: the last two surround the pass that builds a function's flow graph. */
void jumps_after_parsing(void *function_decl, void *);
unsigned int jumps_before_graph(function *fun);
unsigned int jumps_after_graph(function *fun);

/* markers.cc */
unsigned int markers_insert(function *);
bool may_be_counted(tree function_decl);
long marked_edge(const gimple *statement); /* its id, or -1 for any other statement */
void markers_add_sums(void);

/* bitsets.cc */
void bitsets_redirect(function *fun, noted_function &noted);
void bitsets_drop_tables(void *, void *);

/* placement.cc */
unsigned int placement_run(function *fun);
void placement_add_sums(void);

/* counters.cc: increments come between _begin() and _end(), which returns a pass's result. */
void counters_begin(void);
gimple_seq counters_increment(unsigned int index);
unsigned int counters_end(function *fun);
gimple *atomic_increment(tree address);
void counters_emit(unsigned int stamp);

/* percpu.cc */
const char *percpu_obstacle(void);
tree percpu_chunk(gimple_seq *code, unsigned int chunk);
void percpu_increment(gimple_seq *code, tree chunk, unsigned int index);
void percpu_emit(unsigned int count);
#define CHUNK_COUNTERS 4096

/* notes.cc */
void notes_read(void);
unsigned int notes_write(void); /* returns the stamp */
unsigned int notes_version(void);

/* pgo.cc and values.cc: _rewrite() returns whether it changed the function. */
bool pgo_rewrite(function *fun);
void pgo_finish(void);
bool values_rewrite(function *fun);
void values_note_target(void *, void *);
void values_finish(void);

#endif
