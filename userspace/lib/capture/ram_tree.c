// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a firmware's tree of timed calls from dumps of its memory. This is the host's counterpart
 * of the export's steps in module/core/call_tree.c.
 */
#include "lib/capture/ram_reader.h"

#define MAX_NODES (1U << 18)

/* A task's name is in the table of tasks. */
static void put_root(struct ram_reader *reader, struct buffer *payload, uint64_t key)
{
	char name[PROFBUF_TASK_NAME + 1] = "";

	if (key > ram_fact(reader, "root_unnamed"))
		for (size_t i = 0; i < PROFBUF_TASK_NAME; i++)
			name[i] = (char)ram_number(reader, key + i, 1);
	buffer_uint(payload, 0);
	buffer_uint(payload, key == ram_fact(reader, "root_interrupt") ? PROFBUF_CONTEXT_INTERRUPT :
									 PROFBUF_CONTEXT_TASK);
	buffer_bytes(payload, span_of(name));
}

/* A node that is not filled in yet, or that measured the hooks' cost, only holds its place. */
static void put_frame(struct ram_reader *reader, struct buffer *payload, uint64_t node, uint64_t up)
{
	uint64_t function = ram_word(reader, node, "node_key") & ~ram_fact(reader, "marked");
	bool blank =
		!ram_word(reader, node, "node_key") || function == ram_fact(reader, "calibration");

	buffer_uint(payload, up);
	buffer_uint(payload, blank ? 0 : RAM_IMAGE);
	buffer_uint(payload, PROFBUF_SECTION_TEXT);
	buffer_uint(payload, blank ? 0 : function);
	buffer_uint(payload, blank ? 0 : ram_u64(reader, node, "node_calls"));
	buffer_uint(payload, blank ? 0 : ram_u64(reader, node, "node_ticks"));
}

void ram_read_tree(struct ram_reader *reader, uint64_t state)
{
	uint64_t size = ram_fact(reader, "node_size"), top = state + ram_fact(reader, "tree_top");
	uint64_t rate = ram_u64(reader, state, "tree_rate");
	uint64_t unplaced = ram_u64(reader, state, "tree_unplaced");
	uint32_t count = ram_u32(reader, state, "tree_size");
	struct range nodes = { state + ram_fact(reader, "tree_nodes"), count * size };
	struct buffer *payload;

	reader->foreign |= count > MAX_NODES || size < 2 * sizeof(uint64_t);
	if (!ram_check_source(reader, state) || !ram_claim(reader, nodes))
		return;
	payload = &ram_add_record(reader, PROFBUF_RECORD_STACKS)->payload;
	buffer_uint(payload, PROFBUF_MEASURE_TIMED);
	buffer_uint(payload, rate);
	for (uint64_t at = 0; at < nodes.size && !reader->foreign; at += size) {
		uint64_t node = nodes.address + at, parent = ram_word(reader, node, "node_parent");

		if (!parent)
			break;
		if (parent == top)
			put_root(reader, payload, ram_word(reader, node, "node_key"));
		else if (parent >= nodes.address && parent < node && (node - parent) % size == 0)
			put_frame(reader, payload, node, (node - parent) / size);
		else
			reader->foreign = true;
	}
	ram_add_loss(reader, PROFBUF_LOSS_TREE, unplaced);
}
