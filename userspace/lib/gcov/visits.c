// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/gcov/visits.h"
#include "lib/stream/record.h"

/* An edge between two blocks of the line. */
struct link {
	struct node *to;
	int64_t left; /* of its count, after the loops found so far */
};

struct node {
	uint32_t block;
	bool loop_head; /* an edge comes back to it from itself or a later block */
	struct link *links;
	size_t link_count;

	/* The state of a search */
	uint64_t seen;
	size_t tried; /* links; the last of them is on the path */
	struct node *parent;
};

static int by_block(const void *block, const void *node)
{
	return compare_numbers(*(const uint32_t *)block, ((const struct node *)node)->block);
}

static void link_node(const struct flow *flow, struct node *node, struct node *nodes, size_t count)
{
	const struct flow_block *block = &flow->blocks[node->block];

	for (uint32_t i = 0; i < block->out_count; i++) {
		uint32_t e = block->out[i];
		struct node *to = bsearch(&flow->function->edges[e].to, nodes, count,
					  sizeof(*nodes), by_block);

		if (!to || flow->edges[e] <= 0)
			continue;
		*append(node->links, node->link_count) = (struct link){ to, flow->edges[e] };
		to->loop_head |= to <= node;
	}
}

static int64_t remove_path(struct node *tail)
{
	int64_t least = INT64_MAX;

	for (struct node *node = tail; node; node = node->parent)
		if (node->links[node->tried - 1].left < least)
			least = node->links[node->tried - 1].left;
	for (struct node *node = tail; node; node = node->parent)
		node->links[node->tried - 1].left -= least;
	return least;
}

/* Takes out the first loop whose lowest block is @head, and returns its turns, or 0. */
static int64_t remove_loop(struct node *head, int64_t *steps)
{
	uint64_t search = *steps; /* no two searches start with the same */
	struct node *node = head;

	head->tried = 0;
	head->parent = NULL;
	while (node && --*steps > 0) {
		struct link *link;

		if (node->tried == node->link_count) {
			node = node->parent;
			continue;
		}
		link = &node->links[node->tried++];
		if (link->left && link->to == head)
			return remove_path(node);
		if (link->left && link->to > head && link->to->seen != search) {
			link->to->seen = search;
			link->to->tried = 0;
			link->to->parent = node;
			node = link->to;
		}
	}
	return 0;
}

uint64_t count_visits(const struct flow *flow, const uint32_t *blocks, size_t count, int64_t *steps)
{
	struct node *nodes = xcalloc(count, sizeof(*nodes));
	size_t node_count = 0;
	uint64_t visits = 0;
	int64_t turns;

	for (size_t i = 0; i < count; i++)
		if (!i || blocks[i] != blocks[i - 1])
			nodes[node_count++].block = blocks[i];
	for (size_t i = 0; *steps > 0 && i < count; i++) {
		const struct flow_block *block = &flow->blocks[blocks[i]];

		*steps -= (int64_t)block->in_count + block->out_count;
		if (blocks[i] == ENTRY_BLOCK)
			visits += block->count;
		for (uint32_t k = 0; k < block->in_count; k++)
			if (!bsearch(&flow->function->edges[block->in[k]].from, nodes, node_count,
				     sizeof(*nodes), by_block))
				visits += flow->edges[block->in[k]];
	}
	for (size_t i = 0; *steps > 0 && i < node_count; i++)
		link_node(flow, &nodes[i], nodes, node_count);
	for (size_t i = 0; i < node_count; i++) {
		while (nodes[i].loop_head && (turns = remove_loop(&nodes[i], steps)))
			visits += turns;
		free(nodes[i].links);
	}
	free(nodes);
	return visits;
}
