// SPDX-License-Identifier: GPL-2.0
/*
 * Works out how often a line with several blocks ran: once for each arrival from another
 * line, and once for each turn of a loop that stays within the line.
 */
#include "lib/format/gcov.h"

/* An edge between two blocks of the line. */
struct link {
	struct node *to;
	int64_t left; /* of its count, after the loops found so far */
};

struct node {
	uint32_t block;
	bool loop_head; /* an edge comes back to it from itself or a later block */
	ARRAY(struct link) links;

	/* The state of a search */
	uint64_t seen;
	size_t tried; /* links; the last of them is on the path */
	struct node *parent;
};

NAMED_ARRAY(nodes, struct node);

static int by_block(const void *block, const void *node)
{
	return cmp_int(*(const uint32_t *)block, ((const struct node *)node)->block);
}

static void link_node(const struct flow *flow, struct node *node, struct nodes nodes)
{
	for_each_value(e, flow->blocks.items[node->block].out) {
		struct node *to = array_find(nodes, &flow->function->edges.items[e].to, by_block);

		if (!to || flow->edges[e] <= 0)
			continue;
		*append(node->links) = (struct link){ to, flow->edges[e] };
		to->loop_head |= to <= node;
	}
}

static int64_t remove_path(struct node *tail)
{
	int64_t turns = INT64_MAX;

	for (struct node *node = tail; node; node = node->parent)
		turns = MIN(turns, node->links.items[node->tried - 1].left);
	for (struct node *node = tail; node; node = node->parent)
		node->links.items[node->tried - 1].left -= turns;
	return turns;
}

/* Takes out the first loop whose lowest block is @head, and returns its turns, or 0. */
static int64_t remove_loop(struct node *head, int64_t *steps)
{
	uint64_t search_id = *steps; /* no two searches start with the same */
	struct node *node = head;

	head->tried = 0;
	head->parent = NULL;
	while (node && --*steps > 0) {
		struct link *link;

		if (node->tried == node->links.count) {
			node = node->parent;
			continue;
		}
		link = &node->links.items[node->tried++];
		if (link->left && link->to == head)
			return remove_path(node);
		if (link->left && link->to > head && link->to->seen != search_id) {
			link->to->seen = search_id;
			link->to->tried = 0;
			link->to->parent = node;
			node = link->to;
		}
	}
	return 0;
}

uint64_t line_executions(const struct flow *flow, struct indexes blocks, int64_t *steps)
{
	AUTO_FREE struct nodes nodes = {};
	uint64_t count = 0;
	int64_t turns;

	for_each_value(b, blocks)
		if (!nodes.count || array_last(nodes)->block != b)
			*append(nodes) = (struct node){ .block = b };
	/* As in gcov, the arrivals at a block count each time that the line lists it. */
	for_each_value(b, blocks) {
		const struct flow_block *block = &flow->blocks.items[b];

		*steps -= (int64_t)(block->in.count + block->out.count);
		if (*steps <= 0)
			return 0;
		if (b == ENTRY_BLOCK)
			count += block->count;
		for_each_value(e, block->in)
			if (!array_find(nodes, &flow->function->edges.items[e].from, by_block))
				count += flow->edges[e];
	}
	for_each(node, nodes)
		link_node(flow, node, nodes);
	for_each(node, nodes) {
		while (node->loop_head && (turns = remove_loop(node, steps)))
			count += turns;
		free(node->links.items);
	}
	return count;
}
