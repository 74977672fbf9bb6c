/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_SCOPES_H
#define PROFBUF_SCOPES_H

#include <linux/module.h>

#include "encoder.h"

struct profbuf_kept_scope;
struct profbuf_load;

/**
 * struct profbuf_scopes - the PROFBUF_SCOPE() sites of one build of a module
 * @list: what is kept of each, in the module's order; NULL before the first load
 * @count: in @list
 */
struct profbuf_scopes {
	struct profbuf_kept_scope *list;
	u32 count;
};

/* The caller of all these holds profbuf_lock. */
bool profbuf_scopes_in(const struct profbuf_load *load);
int profbuf_scopes_attach(struct profbuf_scopes *scopes, const struct profbuf_load *load);
void profbuf_scopes_retire(struct profbuf_scopes *scopes);
void profbuf_scopes_uninit(struct profbuf_scopes *scopes);

/* Moves what the module's own timers hold into @scopes. */
void profbuf_scopes_drain(struct profbuf_scopes *scopes);
void profbuf_scopes_mark(struct profbuf_scopes *scopes);
void profbuf_scopes_reset(struct profbuf_scopes *scopes);

/* With @interval 0 the totals, and otherwise what was added since the last mark. */
void profbuf_scopes_put(struct profbuf_encoder *enc, const struct profbuf_scopes *scopes, u32 image,
			u32 interval);

/* Ends the callbacks if they are @mod's. */
void profbuf_scopes_forget(const struct module *mod);

#endif
