/* SPDX-License-Identifier: GPL-2.0 */
/*
 * profbuf's GCC plugin rewrites the code that GCC's profiling pass has just added.
 * The flow graph and the .gcno are finished by then, and stay as they are.
 */
#ifndef PROFBUF_PLUGIN_H
#define PROFBUF_PLUGIN_H

/* GCC's headers depend on their order. */
/* clang-format off */
#include "gcc-plugin.h"
#include "tree.h"
#include "context.h"
#include "tree-pass.h"
#include "basic-block.h"
#include "function.h"
#include "gimple.h"
#include "gimple-iterator.h"
#include "ssa.h"
#include "cgraph.h"
#include "stringpool.h"
#include "tree-dfa.h"
#include "output.h"
#include "diagnostic-core.h"
/* clang-format on */

/* Returns why counters cannot be per CPU with these options, or NULL. */
const char *percpu_obstacle(void);

/* Returns whether it changed the function. */
bool percpu_rewrite(function *fun);

/* Emits the object's counters and their table. */
void percpu_finish(void);

/* Returns whether it changed the function. */
bool values_rewrite(function *fun);

/* A callback for each function that is about to be emitted. */
void values_note_target(void *, void *);

/* Emits the object's list of call targets, and what else libgcov would have defined. */
void values_finish(void);

#endif
