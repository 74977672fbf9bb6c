// SPDX-License-Identifier: GPL-2.0
/*
 * How instrumented modules are found.
 *
 * A stock kernel runs no constructors in modules, and symbols can be stripped.
 * But the loader always finds the parameters, so each instrumented object poses
 * as one, hidden from sysfs. Its ops are the symbol below, which also makes the
 * module depend on profbuf.
 */
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/moduleparam.h>

#include "anchor.h"
#include "load.h"

/* module/kbuild/anchor.h spells the struct out in assembler. */
static_assert(offsetof(struct kernel_param, ops) == 2 * sizeof(void *));
static_assert(offsetof(struct kernel_param, arg) == 4 * sizeof(void *));
static_assert(sizeof(struct kernel_param) == 5 * sizeof(void *));

static int refuse_value(const char *value, const struct kernel_param *param)
{
	return -EPERM;
}

const struct kernel_param_ops profbuf_anchor_v1 = { .set = refuse_value };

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
