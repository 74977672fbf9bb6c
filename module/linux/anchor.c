// SPDX-License-Identifier: GPL-2.0
/*
 * How instrumented modules are found.
 *
 * A stock kernel runs no constructors in modules, and symbols can be stripped.
 * But the loader always finds the parameters, so each instrumented object poses
 * as one, hidden from sysfs. Its ops are the symbol below, which also makes the
 * module depend on profbuf.
 */
#include <linux/export.h>

#ifdef __GENKSYMS__

/* These symbols' CRCs are the same on every kernel, so module/kbuild can ship them. */
int profbuf_anchor_v1;
EXPORT_SYMBOL(profbuf_anchor_v1);
int profbuf_scope_enter;
EXPORT_SYMBOL(profbuf_scope_enter);
int profbuf_scope_exit;
EXPORT_SYMBOL(profbuf_scope_exit);
int profbuf_scope_callbacks;
EXPORT_SYMBOL(profbuf_scope_callbacks);
int __cyg_profile_func_enter;
EXPORT_SYMBOL(__cyg_profile_func_enter);
int __cyg_profile_func_exit;
EXPORT_SYMBOL(__cyg_profile_func_exit);

#else

#define PROFBUF_SCOPES

#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/moduleparam.h>

#include "anchor.h"
#include "load.h"
#include "stacks.h"

/* module/kbuild/anchor.h spells the struct out in assembler. */
static_assert(offsetof(struct kernel_param, ops) == 2 * sizeof(void *));
static_assert(offsetof(struct kernel_param, arg) == 4 * sizeof(void *));
static_assert(sizeof(struct kernel_param) == 5 * sizeof(void *));

static int refuse_value(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

const struct kernel_param_ops profbuf_anchor_v1 = { .set = refuse_value };
EXPORT_SYMBOL(profbuf_anchor_v1);

/* Passes over the real parameters, and returns NULL at the end. */
const struct profbuf_anchor *profbuf_anchor_next(const struct profbuf_load *load, size_t *index)
{
	while (*index < load->nr_params) {
		const struct kernel_param *param = &load->params[(*index)++];

		if (param->ops == &profbuf_anchor_v1)
			return param->arg;
	}
	return NULL;
}

/* The hooks are exported from here, since their own files would give them other CRCs. */
#define EXPORT_HOOK(name) EXPORT_SYMBOL(name)
EXPORT_HOOK(profbuf_scope_enter);
EXPORT_HOOK(profbuf_scope_exit);
EXPORT_HOOK(profbuf_scope_callbacks);
EXPORT_HOOK(__cyg_profile_func_enter);
EXPORT_HOOK(__cyg_profile_func_exit);

#endif
