// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Adds up the timed calls of a statically linked program by whole stack. Each distinct stack is a
 * node in one tree, which all contexts and cores share. Nodes are only ever added, without a lock.
 */
#include "timing_state.h"

#pragma weak profbuf_task_name

/* So that the one record of the tree is never too long for a frame. */
#define MAX_NODES (1UL << 18)

/* Each level of depth, up to this many, leaves another 1/64 of the nodes to the levels above it. */
#define RESERVING_LEVELS 16
#define RESERVE_SHARE 64

/* The keys of roots. Any other is the address of a task's name. */
#define INTERRUPT 1
#define UNNAMED_TASK 2

#define compiler_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* A function as one stack reached it; or a root, which says who ran the stacks below it. */
struct profbuf_tree_node {
	uint64_t calls;
	uint64_t ticks;
	/* Setting this claims the node. It is an earlier node, or for a root, the tree's @top. */
	uintptr_t parent;
	/* The function, or a root's key. It is 0 for a moment after the claim. */
	uintptr_t key;
	/* The list of its callees, and its place in its parent's list. */
	uintptr_t child;
	uintptr_t sibling;
};

/* In the application's memory. */
struct tree {
	struct profbuf_source source;
	uint64_t rate;
	/* Calls that found no node. */
	uint64_t unplaced;
	uint32_t size;
	/* All the nodes before this one are claimed. */
	uint32_t claimed;
	/* The export's: where it stops, and whether it sends the present node with no figures. */
	uint32_t end;
	bool blank;
	struct profbuf_tree_node top;
	struct profbuf_tree_node nodes[];
};

#define NODE_BYTES (sizeof(uint64_t) * (PROFBUF_TREE_WORDS(1) - PROFBUF_TREE_WORDS(0)))

/* Measuring the hooks' cost takes a root and two frames. */
_Static_assert(sizeof(struct tree) + 3 * NODE_BYTES <= sizeof(uint64_t) * PROFBUF_TREE_WORDS(0) &&
		       sizeof(struct profbuf_tree_node) == NODE_BYTES,
	       "PROFBUF_TREE_WORDS() is too small");

/* Not in profbuf_hooks, which programs without a tree have too. The host looks for this name. */
static struct tree *tree __asm__("profbuf_tree");

PROFBUF_INLINE struct profbuf_tree_node *follow(uintptr_t *link)
{
	return (struct profbuf_tree_node *)profbuf_port_follow(link);
}

/* Nodes are claimed in their order, so a parent always comes before its children. */
PROFBUF_INLINE struct profbuf_tree_node *new_node(struct profbuf_tree_node *parent, uintptr_t key)
{
	for (uint32_t i = PROFBUF_ONCE(tree->claimed); i < tree->size; i++) {
		struct profbuf_tree_node *node = &tree->nodes[i];

		if (profbuf_port_publish(&node->parent, (uintptr_t)parent)) {
			PROFBUF_ONCE(node->key) = key;
			PROFBUF_ONCE(tree->claimed) = i + 1;
			return node;
		}
		PROFBUF_ONCE(tree->claimed) = i + 1;
	}
	return NULL;
}

/*
 * Start-up code alone may have enough deep stacks to fill the tree. So the last nodes are kept for
 * shallow ones, and a tree that is too small lacks detail, and not all that came later.
 */
PROFBUF_INLINE bool has_room(uint32_t callers)
{
	uint32_t levels = callers < RESERVING_LEVELS ? callers : RESERVING_LEVELS;

	return PROFBUF_ONCE(tree->claimed) + tree->size * levels / RESERVE_SHARE < tree->size;
}

/*
 * Returns NULL if the tree is full. Whoever loses a race for the end of the list goes on from the
 * winner's node, and may leave its own unused.
 */
static PROFBUF_HOOK PROFBUF_OUT_OF_LINE struct profbuf_tree_node *
add_child(struct profbuf_tree_node *parent, uintptr_t key)
{
	struct profbuf_tree_node *added = new_node(parent, key);
	uintptr_t *link = &parent->child;

	while (added && !profbuf_port_publish(link, (uintptr_t)added)) {
		struct profbuf_tree_node *node = follow(link);

		if (node->key == key)
			return node;
		link = &node->sibling;
	}
	return added;
}

/* Returns NULL if @parent has no such child yet, and there is no room for one. */
PROFBUF_INLINE struct profbuf_tree_node *find_child(struct profbuf_tree_node *parent, uintptr_t key,
						    uint32_t callers)
{
	struct profbuf_tree_node *node = follow(&parent->child);

	while (node && node->key != key)
		node = follow(&node->sibling);
	return node || !has_room(callers) ? node : add_child(parent, key);
}

/* Where the port cannot tell an interrupt, it is a context other than the running task. */
PROFBUF_INLINE uintptr_t root_key(uintptr_t context)
{
	const char *name = "";

	if (context < PROFBUF_FIRST_TASK)
		return INTERRUPT;
	if (profbuf_task_name)
		name = profbuf_task_name(context - PROFBUF_FIRST_TASK);
	if (!name)
		return INTERRUPT;
	return *name ? (uintptr_t)name : UNNAMED_TASK;
}

/* Moves the stack's node to its new innermost frame, or as near to that as the tree has room. */
PROFBUF_INLINE void enter(struct profbuf_stack *stack)
{
	struct profbuf_tree_node *node = stack->node;
	uint32_t placed = stack->placed;

	if (!node || stack->depth == 1) {
		node = find_child(&tree->top, root_key(stack->owner), 0);
		placed = 0;
	}
	for (; placed >= stack->depth; placed--)
		node = follow(&node->parent);
	for (; node && placed < stack->depth && placed < PROFBUF_MAX_STACK_DEPTH; placed++) {
		uintptr_t key = profbuf_nonzero(stack->frames[placed].entry.function);
		struct profbuf_tree_node *child = find_child(node, key, placed);

		if (!child)
			break;
		node = child;
	}

	/* A signal's handler may leave this hook by longjmp(), so the two must never disagree. */
	stack->node = NULL;
	compiler_barrier();
	stack->placed = placed;
	compiler_barrier();
	stack->node = node;
	profbuf_port_add(placed == stack->depth ? &node->calls : &tree->unplaced, 1);
}

/* The stack's node is still that of the latest entry, which this call made or led to. */
PROFBUF_INLINE void leave(const struct profbuf_stack *stack, uint64_t ticks)
{
	struct profbuf_tree_node *node = stack->node;

	if (!node || !stack->placed)
		return;
	for (uint32_t placed = stack->placed; placed > stack->depth; placed--)
		node = follow(&node->parent);
	profbuf_port_add(&node->ticks, ticks);
}

PROFBUF_HOOK void profbuf_tree_add(struct profbuf_stack *stack, const struct profbuf_spent *spent)
{
	if (!PROFBUF_ONCE(tree))
		return;
	if (spent)
		leave(stack, spent->self);
	else
		enter(stack);
}

/* The steps of the STACKS record. Those from NODE to TICKS repeat for each node. */
enum phase {
	HEAD,
	RATE,
	NODE,
	CALLS,
	TICKS,
	LOSS = PROFBUF_PHASE_LOSS,
};

/*
 * Nodes that are added from now on wait for the next export. So one whose key is not yet set when
 * it is sent has no children in this record.
 */
static uint32_t count_nodes(void)
{
	uint32_t count = PROFBUF_ONCE(tree->claimed);

	while (count < tree->size && follow(&tree->nodes[count].parent))
		count++;
	return count;
}

static enum phase put_root(struct profbuf_export *ex, uintptr_t key)
{
	profbuf_put_byte(&ex->enc, 0);
	profbuf_put_byte(&ex->enc,
			 key == INTERRUPT ? PROFBUF_CONTEXT_INTERRUPT : PROFBUF_CONTEXT_TASK);
	profbuf_export_string(ex, key > UNNAMED_TASK ? (const char *)key : "");
	ex->index++;
	return NODE;
}

/* Every node keeps its place, since the host subtracts one mark from the next by place. */
static enum phase put_node(struct profbuf_export *ex, struct profbuf_tree_node *node)
{
	const struct profbuf_tree_node *parent = follow(&node->parent);
	uintptr_t key = profbuf_port_follow(&node->key);

	if (parent == &tree->top)
		return put_root(ex, key);
	tree->blank = !key || key == profbuf_nonzero(PROFBUF_CALIBRATION);
	profbuf_put_word(&ex->enc, node - parent);
	profbuf_put_caller(&ex->enc, tree->blank ? 0 : PROFBUF_OWN_IMAGE, PROFBUF_SECTION_TEXT,
			   tree->blank ? 0 : profbuf_port_address(key));
	return CALLS;
}

static PROFBUF_OUT_OF_LINE enum phase next_phase(struct profbuf_export *ex)
{
	struct profbuf_tree_node *node = &tree->nodes[ex->index];

	switch (ex->phase) {
	case HEAD:
		tree->end = count_nodes();
		profbuf_export_record(ex, PROFBUF_RECORD_STACKS, ex->position);
		return RATE;
	case RATE:
		profbuf_put_byte(&ex->enc, PROFBUF_MEASURE_TIMED);
		profbuf_put_uint(&ex->enc, tree->rate);
		return NODE;
	case NODE:
		if (ex->index < tree->end)
			return put_node(ex, node);
		profbuf_record_end(&ex->enc);
		return LOSS;
	case CALLS:
		profbuf_source_count(ex, tree->blank ? &tree->top.calls : &node->calls);
		return TICKS;
	default:
		profbuf_source_count(ex, tree->blank ? &tree->top.ticks : &node->ticks);
		ex->index++;
		return NODE;
	}
}

static bool tree_source_step(struct profbuf_source *source, struct profbuf_export *ex)
{
	(void)source;
	if (ex->phase >= LOSS)
		return profbuf_source_loss(ex, PROFBUF_LOSS_TREE, &tree->unplaced);
	ex->phase = next_phase(ex);
	return true;
}

/* For the host, which can read the tree straight from RAM. */
PROFBUF_INLINE void state_tree_layout(void)
{
	PROFBUF_STATE_OFFSET(tree_rate, tree, rate);
	PROFBUF_STATE_OFFSET(tree_unplaced, tree, unplaced);
	PROFBUF_STATE_OFFSET(tree_size, tree, size);
	PROFBUF_STATE_OFFSET(tree_top, tree, top);
	PROFBUF_STATE_OFFSET(tree_nodes, tree, nodes);
	PROFBUF_STATE_OFFSET(node_calls, profbuf_tree_node, calls);
	PROFBUF_STATE_OFFSET(node_ticks, profbuf_tree_node, ticks);
	PROFBUF_STATE_OFFSET(node_parent, profbuf_tree_node, parent);
	PROFBUF_STATE_OFFSET(node_key, profbuf_tree_node, key);
	PROFBUF_STATE_LAYOUT(node_size, sizeof(struct profbuf_tree_node));
	PROFBUF_STATE_LAYOUT(root_interrupt, INTERRUPT);
	PROFBUF_STATE_LAYOUT(root_unnamed, UNNAMED_TASK);
}

int profbuf_tree_start(uint64_t *memory, size_t size)
{
	struct profbuf_timing_state *timing = profbuf_hooks.timing;
	struct tree *state = (struct tree *)memory;
	size_t nodes = (size - sizeof(*state)) / NODE_BYTES;
	uint64_t untimed;

	if (tree)
		return PROFBUF_ERR_BUSY;
	if (!timing || size < sizeof(uint64_t) * PROFBUF_TREE_WORDS(2))
		return PROFBUF_ERR_INVALID;

	state_tree_layout();
	profbuf_zero(memory, size / sizeof(uint64_t));
	state->source.step = tree_source_step;
	state->rate = timing->head.rate;
	state->size = nodes < MAX_NODES ? nodes : MAX_NODES;
	profbuf_hooks_start(&tree, state);
	profbuf_source_add(&state->source);

	/* The hooks cost more now. Measuring them again clears the count of untimed calls. */
	untimed = profbuf_port_take(&timing->stacks.untimed);
	timing->head.cost = profbuf_stacks_cost(&timing->stacks);
	profbuf_port_add(&timing->stacks.untimed, untimed);
	return 0;
}
