// SPDX-License-Identifier: GPL-2.0
/*
 * Subtracts one tree of stacks from a later one. Linux may send its stacks in another order each
 * time, so an entry is known by its parent and its own fields, and not by its place in the list.
 */
#include "lib/select/select.h"

#define NO_PARENT SIZE_MAX

/* A frame's count and value. */
#define FIGURES 2

struct node {
	size_t parent;
	struct span fields; /* an actor's, or a frame's address, as they are sent */
	uint64_t later[FIGURES], earlier[FIGURES];
	bool needed;
	size_t position; /* in the result */
};

struct tree {
	ARRAY(struct node) nodes; /* each after its parent */
	struct set known;
};

static size_t find_node(struct tree *tree, size_t parent, struct span fields)
{
	AUTO_FREE struct buffer key = {};
	size_t index;

	buffer_uint(&key, parent);
	buffer_add(&key, fields.data, fields.size);
	index = set_intern(&tree->known, buffer_span(&key))->index;
	if (index == tree->nodes.count)
		*append(tree->nodes) = (struct node){ parent, fields };
	return index;
}

static void read_tree(struct tree *tree, struct cursor *cursor, bool later)
{
	AUTO_FREE ARRAY(size_t) entries = {}; /* the node of each */

	while (cursor->left) {
		uint64_t up = cursor_uint(cursor);
		const uint8_t *start = cursor->at;
		struct node *node;
		size_t index;

		cursor_uint(cursor); /* context, or image */
		if (up) {
			cursor_uint(cursor); /* section */
			cursor_uint(cursor); /* offset */
		} else {
			cursor_string(cursor); /* task */
		}
		if (cursor->bad || up > entries.count) {
			cursor_require(cursor, false);
			return;
		}
		index = find_node(tree, up ? entries.items[entries.count - up] : NO_PARENT,
				  (struct span){ start, cursor->at - start });
		*append(entries) = index;
		node = &tree->nodes.items[index];
		for (int i = 0; up && i < FIGURES; i++) {
			uint64_t *sum = later ? &node->later[i] : &node->earlier[i];

			*sum = add_saturating(*sum, cursor_uint(cursor));
		}
	}
}

void subtract_stacks(struct buffer *out, struct cursor *later, struct cursor *earlier)
{
	struct tree tree = {};
	size_t written = 0;

	read_tree(&tree, later, true);
	read_tree(&tree, earlier, false);
	for (size_t i = tree.nodes.count; i--;) {
		struct node *node = &tree.nodes.items[i];

		for (int figure = 0; figure < FIGURES; figure++)
			node->needed |= node->later[figure] > node->earlier[figure];
		/* Every actor stays, so that --task still matches one that has been idle. */
		if (node->parent == NO_PARENT)
			node->needed = true;
		else if (node->needed)
			tree.nodes.items[node->parent].needed = true;
	}
	for_each(node, tree.nodes) {
		bool is_frame = node->parent != NO_PARENT;

		if (!node->needed)
			continue;
		node->position = written++;
		buffer_uint(out, is_frame ?
					 node->position - tree.nodes.items[node->parent].position :
					 0);
		buffer_add(out, node->fields.data, node->fields.size);
		for (int i = 0; is_frame && i < FIGURES; i++)
			buffer_uint(out, sub_saturating(node->later[i], node->earlier[i]));
	}
	free(tree.nodes.items);
	set_free(&tree.known);
}
