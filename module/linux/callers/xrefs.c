// SPDX-License-Identifier: GPL-2.0
/*
 * A cross-reference index for each load: its jumps to functions, and the places where a module
 * takes a function's address. It is built once, so a drain need not search the code for each arc.
 */
#include <linux/sort.h>

#include "callers/callers.h"

#define FIRST_CAPACITY 128

/* Once it is built, it never changes, and @list is in order of ip. */
struct xref_index {
	size_t count;
	size_t capacity;
	struct profbuf_xref list[];
};

static struct xref_index **index_of(const struct profbuf_load *load)
{
	return profbuf_load_data(load, &profbuf_callers_kind);
}

static struct xref_index *resize(struct xref_index *old, size_t capacity)
{
	struct xref_index *new =
		kvmalloc(struct_size(new, list, capacity), GFP_KERNEL | __GFP_NOWARN);

	if (new) {
		new->count = old ? old->count : 0;
		new->capacity = capacity;
		if (old)
			memcpy(new->list, old->list, old->count * sizeof(*old->list));
	}
	kvfree(old);
	return new;
}

/* Adds @target if it looks like a function's entry. Without memory, it leaves @index NULL. */
static void add(struct xref_index **index, unsigned long target, unsigned long source,
		enum profbuf_xref_type type)
{
	unsigned long ip = *index ? profbuf_ftrace_ip(target) : 0;

	if (!ip)
		return;
	if ((*index)->count == (*index)->capacity)
		*index = resize(*index, 2 * (*index)->capacity);
	if (*index)
		(*index)->list[(*index)->count++] = (struct profbuf_xref){ ip, source, type };
}

/* Only such an address is safe to read: any other number could be that of a device's register. */
static bool is_module_text(unsigned long address)
{
	struct profbuf_location where;

	return address >= PAGE_OFFSET && profbuf_locate(&where, address) && where.load->mod;
}

static void add_code(struct xref_index **index, struct profbuf_range text)
{
	static struct profbuf_decoder code; /* under profbuf.lock */

	/* The loop passes over a page that cannot be read. */
	for (unsigned long at = text.base; profbuf_in_range(at, text);
	     at = PAGE_ALIGN(code.next + 1)) {
		profbuf_decoder_init(&code, at, text.base + text.size);
		for (unsigned int steps = 1; profbuf_decode_next(&code); steps++) {
			if (code.flow == PROFBUF_FLOW_JUMP &&
			    (profbuf_in_range(code.target, text) || profbuf_in_image(code.target)))
				add(index, code.target, code.next - 1, PROFBUF_XREF_JUMP);
			else if (is_module_text(code.constant))
				add(index, code.constant, code.next - 1, PROFBUF_XREF_IN_CODE);
			if (!(steps % 4096))
				cond_resched();
		}
	}
}

/* The loader's own records point at every function, and at the start of the text. */
static bool belongs_to_loader(const struct module *mod, unsigned long address)
{
	const struct mod_kallsyms *symbols = &mod->core_kallsyms;

	return address - (unsigned long)mod < sizeof(*mod) ||
	       address - (unsigned long)symbols->symtab < symbols->num_symtab * sizeof(Elf_Sym) ||
	       address - (unsigned long)mod->ftrace_callsites <
		       mod->num_ftrace_callsites * sizeof(*mod->ftrace_callsites);
}

static void add_data(struct xref_index **index, const struct module *mod, struct profbuf_range data)
{
	unsigned long word;

	for (unsigned long at = data.base; at + sizeof(word) <= data.base + data.size;
	     at += sizeof(word)) {
		if (!belongs_to_loader(mod, at) &&
		    !copy_from_kernel_nofault(&word, (void *)at, sizeof(word)) &&
		    is_module_text(word))
			add(index, word, at, PROFBUF_XREF_IN_DATA);
		if (PAGE_ALIGNED(at))
			cond_resched();
	}
}

static int by_ip(const void *left, const void *right)
{
	const struct profbuf_xref *a = left, *b = right;

	return (a->ip > b->ip) - (a->ip < b->ip);
}

static void build(struct profbuf_load *load)
{
	struct xref_index *index = resize(NULL, FIRST_CAPACITY);

	if (load->mod) {
		for (size_t i = 0; i < ARRAY_SIZE(load->text); i++)
			add_code(&index, load->text[i]);
		for (int part = 0; part < MODULE_DATA_PARTS; part++)
			add_data(&index, load->mod, module_data(load->mod, part));
	} else {
		add_code(&index, profbuf_vmlinux_text());
	}
	if (index)
		sort(index->list, index->count, sizeof(*index->list), by_ip, NULL);
	smp_store_release(index_of(load), index); /* a panic must find it complete */
}

/* A module's list of those that it uses is complete before its notifiers run. */
static bool can_refer(const struct profbuf_load *load, const struct profbuf_load *callee)
{
#ifdef CONFIG_MODULE_UNLOAD
	const struct module_use *use;

	if (load->mod && callee->mod && load != callee) {
		list_for_each_entry(use, &load->mod->target_list, target_list) {
			if (use->target == callee->mod || use->source != load->mod)
				return true;
		}
		return false;
	}
#endif
	return load->mod || !callee->mod;
}

/* Indexes every load that can refer to @callee's functions, as far as memory allows. */
void profbuf_xrefs_prepare(const struct profbuf_load *callee)
{
	struct profbuf_load *load;

	for_each_load(load) {
		if (!*index_of(load) && can_refer(load, callee))
			build(load);
	}
}

void profbuf_xrefs_free(struct profbuf_load *load)
{
	kvfree(*index_of(load));
}

/* The first of @index's references to @ip or to a later function. */
static const struct profbuf_xref *lower_bound(const struct xref_index *index, unsigned long ip)
{
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (index->list[middle].ip < ip)
			low = middle + 1;
		else
			high = middle;
	}
	return index->list + low;
}

#define for_each_xref(xref, index, callee)                                 \
	for (const struct profbuf_xref *xref = lower_bound(index, callee); \
	     xref < (index)->list + (index)->count && xref->ip == (callee); xref++)

/* Visits each reference to @ip. Returns false if a load that can refer to @callee has no index. */
bool profbuf_xrefs_visit(const struct profbuf_load *callee, unsigned long ip,
			 void (*visit)(const struct profbuf_load *, const struct profbuf_xref *))
{
	const struct profbuf_load *load;

	for_each_load(load) {
		const struct xref_index *index = *index_of(load);

		if (!can_refer(load, callee))
			continue;
		if (!index)
			return false;
		for_each_xref(xref, index, ip)
			visit(load, xref);
	}
	return true;
}

/* Whether @load has an index, and a jump to @ip in it. */
bool profbuf_xrefs_have_jump(const struct profbuf_load *load, unsigned long ip)
{
	const struct xref_index *index = *index_of(load);

	if (!index)
		return false;
	for_each_xref(xref, index, ip) {
		if (xref->type == PROFBUF_XREF_JUMP)
			return true;
	}
	return false;
}
