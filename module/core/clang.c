// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads the objects that Clang instrumented. Such an object has no table, only a function that
 * calls the runtime for each of its functions. ../clang.h sends those calls here.
 */
#include "object.h"

#if PROFBUF_WITH_CLANG

/* What ../clang.h leaves in each object. */
struct profbuf_clang_table {
	uint32_t word;
	void (*writeout)(void);
};

/* A walk writes the layout if it has @enc, and shows the counters to any @visit. */
struct walk {
	struct profbuf_encoder *enc;
	profbuf_clang_visitor *visit;
	void *context;
	const char *path;
	uint32_t ident;
	uint32_t line_checksum;
	uint32_t graph_checksum;
};

/* Clang's calls carry no context. */
static struct walk *walk;

/* Has the object call the functions below. Returns its path. */
static const char *run(const struct profbuf_clang_table *table, struct profbuf_encoder *enc,
		       profbuf_clang_visitor *visit, void *context)
{
	struct walk this;

	/* An initialiser would become a call to memset(). */
	this.enc = enc;
	this.visit = visit;
	this.context = context;
	this.path = "";

	walk = &this;
	table->writeout();
	walk = NULL;
	return this.path;
}

void profbuf_clang_file(const char *path, uint32_t version, uint32_t stamp)
{
	struct profbuf_encoder *enc = walk->enc;

	walk->path = path;
	if (!enc)
		return;
	profbuf_put_layout_head(enc, PROFBUF_COMPILER_CLANG, version, stamp, 0, sizeof(uint64_t),
				1);
	profbuf_put_layout_kind(enc, PROFBUF_GCC_ARCS);
}

void profbuf_clang_function(uint32_t ident, uint32_t line_checksum, uint32_t graph_checksum)
{
	walk->ident = ident;
	walk->line_checksum = line_checksum;
	walk->graph_checksum = graph_checksum;
}

void profbuf_clang_counters(uint32_t count, uint64_t *values)
{
	struct profbuf_encoder *enc = walk->enc;

	if (enc) {
		profbuf_put_uint(enc, count + 1);
		profbuf_put_function_id(enc, walk->ident, walk->line_checksum,
					walk->graph_checksum);
	}
	if (walk->visit)
		walk->visit(walk->context, &(struct profbuf_counters){ count, values });
}

void profbuf_clang_ignore(void)
{
}

const char *profbuf_clang_path(const void *table)
{
	return run(table, NULL, NULL, NULL);
}

void profbuf_clang_visit(const void *table, profbuf_clang_visitor *visit, void *context)
{
	run(table, NULL, visit, context);
}

void profbuf_clang_put_layout(struct profbuf_encoder *enc, const void *table)
{
	run(table, enc, NULL, NULL);
}

#endif
