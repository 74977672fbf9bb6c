/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_REFERENCES_H
#define PROFBUF_REFERENCES_H

#include "load.h"

enum profbuf_reference_kind {
	PROFBUF_REFERENCE_JUMP,
	PROFBUF_REFERENCE_IN_CODE, /* an instruction takes the function's address */
	PROFBUF_REFERENCE_IN_DATA, /* a variable holds it */
};

/**
 * struct profbuf_reference - a way to reach a function, other than a direct call
 * @hook: names the function; see profbuf_code_hook()
 * @source: an address in the instruction, or that of the pointer
 * @kind: which way
 */
struct profbuf_reference {
	unsigned long hook;
	unsigned long source;
	enum profbuf_reference_kind kind;
};

typedef void profbuf_reference_visitor(const struct profbuf_load *load,
				       const struct profbuf_reference *reference, void *context);

/* Indexes every load that can refer to @callee's functions, as far as memory allows. */
void profbuf_references_prepare(const struct profbuf_load *callee);

/* Returns false if some load that can refer to @callee has no index. */
bool profbuf_references_visit(const struct profbuf_load *callee, unsigned long hook,
			      profbuf_reference_visitor *visit, void *context);

/* Whether @load has an index, and a jump to @hook in it. */
bool profbuf_references_have_jump(const struct profbuf_load *load, unsigned long hook);

#endif
