// SPDX-License-Identifier: GPL-2.0
/*
 * Works out from the machine code which function entered another, given the return address.
 * A tail call leaves that address alone, so this follows every jump out of the function that
 * was really called there, and names a caller only if no other is possible.
 */
#include <linux/gcd.h>

#include "code.h"
#include "references.h"
#include "routes.h"
#include "symbols.h"

/* A chain of tail calls that spreads over more functions than this is not followed. */
#define MAX_FUNCTIONS 32

/**
 * struct candidates - the functions that may have entered the callee in one way
 * @count: 0, 1, or more for several
 * @function: the first of them
 * @address: just after its instruction
 */
struct candidates {
	unsigned int count;
	struct profbuf_range function;
	unsigned long address;
};

/**
 * struct search - the state of one, under profbuf_lock
 * @hook: the callee's
 * @functions: those that the call can lead to by direct jumps
 * @nr_functions: in @functions
 * @nr_read: how many of them have been read
 * @lost: some could not be read, or did not fit
 * @direct: those that call or jump to the callee by its name
 * @pointer: those that call or jump through a pointer
 * @field: for the latter, as in struct profbuf_code
 * @jumpers: the functions that jump to the callee, wherever they are
 * @taken: code or data holds the callee's address
 * @plausible: one such place fits @field
 * @code: for reading
 */
static struct search {
	unsigned long hook;
	struct profbuf_range functions[MAX_FUNCTIONS];
	unsigned int nr_functions;
	unsigned int nr_read;
	bool lost;
	struct candidates direct;
	struct candidates pointer;
	int field;
	struct candidates jumpers;
	bool taken;
	bool plausible;
	struct profbuf_code code;
} search;

static bool contains(struct profbuf_range range, unsigned long address)
{
	return address - range.base < range.size;
}

static void add_candidate(struct candidates *set, struct profbuf_range function,
			  unsigned long address)
{
	if (!set->count)
		*set = (struct candidates){ 1, function, address };
	else if (set->function.base != function.base)
		set->count++;
}

static void add_function(unsigned long address)
{
	for (unsigned int i = 0; i < search.nr_functions; i++) {
		if (contains(search.functions[i], address))
			return;
	}
	if (search.nr_functions < MAX_FUNCTIONS &&
	    profbuf_symbols_function(address, &search.functions[search.nr_functions]))
		search.nr_functions++;
	else
		search.lost = true;
}

/* Follows the call or jump that was just decoded in @function. */
static void follow(struct profbuf_range function)
{
	struct profbuf_code *code = &search.code;
	unsigned long hook;

	if (code->flow == PROFBUF_FLOW_CALL || code->flow == PROFBUF_FLOW_JUMP)
		profbuf_code_skip_stub(code);

	if (code->flow == PROFBUF_FLOW_POINTER_CALL || code->flow == PROFBUF_FLOW_POINTER_JUMP) {
		search.field = search.pointer.count ? PROFBUF_NO_FIELD : code->field;
		add_candidate(&search.pointer, function, code->next);
	} else if (code->flow == PROFBUF_FLOW_CALL || code->flow == PROFBUF_FLOW_JUMP) {
		hook = profbuf_code_hook(code->target);
		if (hook == search.hook)
			add_candidate(&search.direct, function, code->next);
		else
			add_function(hook ?: code->target);
	}
}

static bool leaves(const struct profbuf_code *code, struct profbuf_range function)
{
	if (code->flow != PROFBUF_FLOW_JUMP)
		return code->flow == PROFBUF_FLOW_POINTER_JUMP;
	/* In a stripped module, a function's range takes in what precedes the next one's hook. */
	return !contains(function, code->target) ||
	       !contains(function, profbuf_code_hook(code->target) ?: code->target);
}

static void read_functions(void)
{
	struct profbuf_code *code = &search.code;

	while (search.nr_read < search.nr_functions) {
		struct profbuf_range function = search.functions[search.nr_read++];

		profbuf_code_open(code, function.base, function.base + function.size);
		while (profbuf_code_step(code)) {
			if (leaves(code, function))
				follow(function);
		}
		search.lost |= code->next < code->end;
	}
}

/* x86 code cannot be read backwards. Returns false if no call returns to @address. */
static bool read_call(unsigned long address)
{
	struct profbuf_code *code = &search.code;
	struct profbuf_range function;

	if (!profbuf_symbols_function(address - 1, &function))
		return false;
	profbuf_code_open(code, function.base, address);
	while (profbuf_code_step(code))
		;
	if (code->next != address ||
	    (code->flow != PROFBUF_FLOW_CALL && code->flow != PROFBUF_FLOW_POINTER_CALL))
		return false;
	follow(function);
	return true;
}

/*
 * Whether a pointer that was loaded from offset @field of a structure can be the one at
 * @address, in a variable that is such a structure or an array of them. If not, the pointer
 * most likely led to a function that jumped on, as RCU's callback does to ->free_inode().
 */
static bool fits(const struct module *mod, unsigned long address, int field)
{
	struct profbuf_range variable;
	unsigned long offset;

	/* With frame pointers, the kernel's C code makes no tail calls. */
	if (IS_ENABLED(CONFIG_FRAME_POINTER))
		return true;
	if (field < 0 || !profbuf_symbols_in_module(mod, address, &variable))
		return true;
	offset = address - variable.base;
	return offset >= field && gcd(variable.size, offset - field) > field;
}

static void add_reference(const struct profbuf_load *load,
			  const struct profbuf_reference *reference, void *unused)
{
	struct profbuf_range function;
	struct profbuf_place place;

	if (reference->kind != PROFBUF_REFERENCE_JUMP) {
		search.taken = true;
		search.plausible |= reference->kind == PROFBUF_REFERENCE_IN_CODE ||
				    fits(load->mod, reference->source, search.field);
	} else if (!profbuf_load_locate(&place, reference->source) || place.load != load) {
		return; /* It was in init text, which has gone. */
	} else if (profbuf_symbols_function(reference->source, &function)) {
		add_candidate(&search.jumpers, function, reference->source + 1);
	} else {
		search.jumpers.count = 2;
	}
}

/* A pointer can lead to the callee, or to any function that jumps to it. */
static void weigh_pointer(struct profbuf_route *route, bool may_sleep)
{
	struct profbuf_place callee;

	profbuf_load_locate(&callee, search.hook);
	if (may_sleep)
		profbuf_references_prepare(callee.load);
	if (!profbuf_references_visit(callee.load, search.hook, add_reference, NULL))
		return;

	if (!search.jumpers.count && !search.direct.count) {
		route->by_pointer = true;
		if (search.pointer.count == 1 && (search.plausible || !search.taken))
			route->caller = search.pointer.address;
	} else if (search.jumpers.count == 1 && !search.taken && callee.load->mod) {
		/* Code that has been freed may have taken the address, hence the witness. */
		if (!search.direct.count)
			route->witness = profbuf_code_hook(search.jumpers.function.base);
		if (route->witness || (search.direct.count == 1 &&
				       search.direct.function.base == search.jumpers.function.base))
			route->caller = search.jumpers.address;
	}
}

struct profbuf_route profbuf_route_find(unsigned long return_address, unsigned long hook,
					bool may_sleep)
{
	struct profbuf_route route = {};
	struct candidates pointer;
	bool found;
	int field;

	memset(&search, 0, offsetof(struct search, code));
	search.hook = hook;
	if (!read_call(return_address))
		return route;
	read_functions();
	found = !search.lost;
	pointer = search.pointer;
	field = search.field;

	/* The callee's own jumps can come back to it, or go on through a pointer. */
	search.pointer.count = 0;
	add_function(hook);
	read_functions();
	route.forwards = !search.direct.count && (search.pointer.count || search.lost);
	search.pointer = pointer;
	search.field = field;

	if (found && pointer.count)
		weigh_pointer(&route, may_sleep);
	else if (found && search.direct.count == 1)
		route.caller = search.direct.address;
	return route;
}
