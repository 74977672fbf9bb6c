// SPDX-License-Identifier: GPL-2.0
/*
 * Works out from the machine code which function entered another, given the return address.
 * A tail call leaves that address alone, so this follows every jump out of the function that
 * was really called there, and names a caller only if no other is possible.
 */
#include <linux/gcd.h>

#include "callers/callers.h"

/* A chain of tail calls that spreads over more functions than this is not followed. */
#define MAX_FUNCTIONS 32

/* The functions that may have entered the callee in one way. Only the first is kept. */
struct candidates {
	/* 0, 1, or more for several. */
	unsigned int count;
	struct profbuf_range function;
	/* The address just after its call or jump. */
	unsigned long address;
};

/* The search in progress, which is too large for the stack. profbuf.lock protects it. */
static struct search {
	/* The callee. */
	unsigned long ip;
	/* What the call can lead to by direct jumps. The first @nr_read have been decoded. */
	struct profbuf_range functions[MAX_FUNCTIONS];
	unsigned int nr_functions;
	unsigned int nr_read;
	/* Some of those could not be read, or did not fit. */
	bool incomplete;
	/* Those that call or jump to the callee by its name. */
	struct candidates direct;
	/* Those that call or jump through a pointer, and its offset in its structure. */
	struct candidates pointer;
	int field;
	/* The functions that jump to the callee, wherever they are. */
	struct candidates jumpers;
	/* Code or data holds the callee's address, and one such place agrees with @field. */
	bool address_taken;
	bool plausible;
	struct profbuf_decoder code;
} search;

/* In a stripped module, a function runs from one of ftrace's call sites to the next. */
static bool find_function(unsigned long address, struct profbuf_range *range)
{
	struct profbuf_location where;

	if (!profbuf_locate(&where, address))
		return false;
	if (!where.load->mod)
		return profbuf_function_name(NULL, address, range);
	if (!profbuf_module_symbol(where.load->mod, address, range)) {
		*range = where.load->text[where.section];
		profbuf_clip_to_ftrace_sites(where.load->mod, address, range);
	}
	return true;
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
		if (profbuf_in_range(address, search.functions[i]))
			return;
	}
	if (search.nr_functions < MAX_FUNCTIONS &&
	    find_function(address, &search.functions[search.nr_functions]))
		search.nr_functions++;
	else
		search.incomplete = true;
}

/* Follows the call or jump that was just decoded in @function. */
static void follow(struct profbuf_range function)
{
	struct profbuf_decoder *code = &search.code;
	unsigned long ip;

	if (code->flow == PROFBUF_FLOW_CALL || code->flow == PROFBUF_FLOW_JUMP)
		profbuf_skip_thunk(code);

	if (code->flow == PROFBUF_FLOW_INDIRECT_CALL || code->flow == PROFBUF_FLOW_INDIRECT_JUMP) {
		search.field = search.pointer.count ? PROFBUF_NO_FIELD : code->field;
		add_candidate(&search.pointer, function, code->next);
	} else if (code->flow == PROFBUF_FLOW_CALL || code->flow == PROFBUF_FLOW_JUMP) {
		ip = profbuf_ftrace_ip(code->target);
		if (ip == search.ip)
			add_candidate(&search.direct, function, code->next);
		else
			add_function(ip ?: code->target);
	}
}

static bool leaves(const struct profbuf_decoder *code, struct profbuf_range function)
{
	if (code->flow != PROFBUF_FLOW_JUMP)
		return code->flow == PROFBUF_FLOW_INDIRECT_JUMP;
	/* In a stripped module, a function's range takes in the next one's first instructions. */
	return !profbuf_in_range(code->target, function) ||
	       !profbuf_in_range(profbuf_ftrace_ip(code->target) ?: code->target, function);
}

static void read_functions(void)
{
	struct profbuf_decoder *code = &search.code;

	while (search.nr_read < search.nr_functions) {
		struct profbuf_range function = search.functions[search.nr_read++];

		profbuf_decoder_init(code, function.base, function.base + function.size);
		while (profbuf_decode_next(code)) {
			if (leaves(code, function))
				follow(function);
		}
		search.incomplete |= code->next < code->end;
	}
}

/* x86 code cannot be read backwards. Returns false if no call returns to @address. */
static bool read_call(unsigned long address)
{
	struct profbuf_decoder *code = &search.code;
	struct profbuf_range function;

	if (!find_function(address - 1, &function))
		return false;
	profbuf_decoder_init(code, function.base, address);
	while (profbuf_decode_next(code))
		;
	if (code->next != address ||
	    (code->flow != PROFBUF_FLOW_CALL && code->flow != PROFBUF_FLOW_INDIRECT_CALL))
		return false;
	follow(function);
	return true;
}

/*
 * Whether a pointer that was loaded from offset @field of a structure can be the one at
 * @address, in a variable that is such a structure or an array of them. If not, the pointer
 * most likely led to a function that jumped on, as RCU's callback does to ->free_inode().
 */
static bool field_can_be_at(const struct module *mod, unsigned long address, int field)
{
	struct profbuf_range variable;
	unsigned long offset;

	/* With frame pointers, the kernel's C code makes no tail calls. */
	if (IS_ENABLED(CONFIG_FRAME_POINTER))
		return true;
	if (field < 0 || !profbuf_module_symbol(mod, address, &variable))
		return true;
	offset = address - variable.base;
	/* The structure's size divides both of these, and is greater than @field. */
	return offset >= field && gcd(variable.size, offset - field) > field;
}

static void add_xref(const struct profbuf_load *load, const struct profbuf_xref *xref)
{
	struct profbuf_range function;
	struct profbuf_location where;

	if (xref->type != PROFBUF_XREF_JUMP) {
		search.address_taken = true;
		search.plausible |= xref->type == PROFBUF_XREF_IN_CODE ||
				    field_can_be_at(load->mod, xref->source, search.field);
	} else if (!profbuf_locate(&where, xref->source) || where.load != load) {
		return; /* It was in init text, which has gone. */
	} else if (find_function(xref->source, &function)) {
		add_candidate(&search.jumpers, function, xref->source + 1);
	} else {
		search.jumpers.count = 2; /* an unknown jumper counts as several */
	}
}

/* A pointer can lead to the callee, or to any function that jumps to it. */
static void resolve_indirect(struct profbuf_call_path *result)
{
	struct profbuf_location callee;

	profbuf_locate(&callee, search.ip);
	if (!profbuf.panicking)
		profbuf_xrefs_prepare(callee.load);
	if (!profbuf_xrefs_visit(callee.load, search.ip, add_xref))
		return;

	if (!search.jumpers.count && !search.direct.count) {
		result->by_pointer = true;
		if (search.pointer.count == 1 && (search.plausible || !search.address_taken))
			result->address = search.pointer.address;
	} else if (search.jumpers.count == 1 && !search.address_taken && callee.load->mod) {
		/*
		 * Code that has been freed may have taken the callee's address. So trust the jump
		 * only if a call of the jumping function is recorded too.
		 */
		if (!search.direct.count)
			result->only_after = profbuf_ftrace_ip(search.jumpers.function.base);
		if (result->only_after ||
		    (search.direct.count == 1 &&
		     search.direct.function.base == search.jumpers.function.base))
			result->address = search.jumpers.address;
	}
}

/* Both addresses are in images. Outside a panic, this may allocate and sleep. */
struct profbuf_call_path profbuf_follow_tail_calls(unsigned long return_address, unsigned long ip)
{
	struct profbuf_call_path result = {};
	struct candidates pointer;
	bool found;
	int field;

	memset(&search, 0, offsetof(struct search, code));
	search.ip = ip;
	if (!read_call(return_address))
		return result;
	read_functions();
	found = !search.incomplete;
	pointer = search.pointer;
	field = search.field;

	/* The callee's own jumps can come back to it, or go on through a pointer. */
	search.pointer.count = 0;
	add_function(ip);
	read_functions();
	result.forwards = !search.direct.count && (search.pointer.count || search.incomplete);
	search.pointer = pointer;
	search.field = field;

	if (found && pointer.count)
		resolve_indirect(&result);
	else if (found && search.direct.count == 1)
		result.address = search.direct.address;
	return result;
}
