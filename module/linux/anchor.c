// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the anchors among a module's parameters. anchor.h says what those are.
 */
#include "anchor.h"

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
const struct profbuf_anchor *profbuf_anchor_next(const struct module *mod, size_t *index)
{
	size_t count;
	const struct kernel_param *params = profbuf_module_params(mod, &count);

	while (*index < count) {
		const struct kernel_param *param = &params[(*index)++];

		if (param->ops == &profbuf_anchor_v1)
			return param->arg;
	}
	return NULL;
}

/*
 * Returns true for the objects that the stream numbers, from 0 in this order. One from Clang then
 * seems to have no functions. Otherwise @object's table is NULL, or is from an unknown compiler.
 */
bool profbuf_anchor_open(const struct profbuf_anchor *anchor, struct profbuf_object *object)
{
	const void *table = anchor->begin != anchor->end ? *anchor->begin : NULL;

	*object = (struct profbuf_object){ .table = table };
	if (!table)
		return false;
	return profbuf_is_clang(table) ||
	       (profbuf_object_open(object, table) && object->width == sizeof(u64));
}
