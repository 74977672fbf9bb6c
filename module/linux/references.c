// SPDX-License-Identifier: GPL-2.0
/*
 * An index, for each load, of its jumps to functions and of the places where a module takes a
 * function's address. It is built once, so that a drain need not search the code for each arc.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/uaccess.h>

#include "code.h"
#include "references.h"
#include "symbols.h"

#define FIRST_CAPACITY 128

/* Once it is built, @list is in order of hook. */
struct profbuf_references {
	size_t count;
	size_t capacity;
	struct profbuf_reference list[];
};

static struct profbuf_references *resize(struct profbuf_references *old, size_t capacity)
{
	struct profbuf_references *new =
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

/* If @target looks like a function's entry. Without memory, it leaves @index NULL. */
static void add(struct profbuf_references **index, unsigned long target, unsigned long source,
		enum profbuf_reference_kind kind)
{
	unsigned long hook = *index ? profbuf_code_hook(target) : 0;

	if (!hook)
		return;
	if ((*index)->count == (*index)->capacity)
		*index = resize(*index, 2 * (*index)->capacity);
	if (*index)
		(*index)->list[(*index)->count++] =
			(struct profbuf_reference){ hook, source, kind };
}

/* Nothing else is read at, since a stray number could be the address of a device's register. */
static bool is_module_text(unsigned long address)
{
	struct profbuf_place place;

	return address >= PAGE_OFFSET && profbuf_load_locate(&place, address) && place.load->mod;
}

static void add_code(struct profbuf_references **index, struct profbuf_range text)
{
	static struct profbuf_code code; /* under profbuf_lock */

	/* The loop passes over a page that cannot be read. */
	for (unsigned long at = text.base; at - text.base < text.size;
	     at = PAGE_ALIGN(code.next + 1)) {
		profbuf_code_open(&code, at, text.base + text.size);
		for (unsigned int steps = 1; profbuf_code_step(&code); steps++) {
			if (code.flow == PROFBUF_FLOW_JUMP &&
			    (code.target - text.base < text.size ||
			     profbuf_symbols_in_image(code.target)))
				add(index, code.target, code.next - 1, PROFBUF_REFERENCE_JUMP);
			else if (is_module_text(code.constant))
				add(index, code.constant, code.next - 1, PROFBUF_REFERENCE_IN_CODE);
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

static void add_data(struct profbuf_references **index, const struct module *mod,
		     struct profbuf_range data)
{
	unsigned long word;

	for (unsigned long at = data.base; at + sizeof(word) <= data.base + data.size;
	     at += sizeof(word)) {
		if (!belongs_to_loader(mod, at) &&
		    !copy_from_kernel_nofault(&word, (void *)at, sizeof(word)) &&
		    is_module_text(word))
			add(index, word, at, PROFBUF_REFERENCE_IN_DATA);
		if (PAGE_ALIGNED(at))
			cond_resched();
	}
}

static int by_hook(const void *left, const void *right)
{
	const struct profbuf_reference *a = left, *b = right;

	return (a->hook > b->hook) - (a->hook < b->hook);
}

static void build(struct profbuf_load *load)
{
	struct profbuf_references *index = resize(NULL, FIRST_CAPACITY);

	if (load->mod) {
		for (size_t i = 0; i < ARRAY_SIZE(load->text); i++)
			add_code(&index, load->text[i]);
		for (int part = 0; part < MODULE_DATA_PARTS; part++)
			add_data(&index, load->mod, module_data(load->mod, part));
	} else {
		add_code(&index, profbuf_symbols_kernel_text(load));
	}
	if (index)
		sort(index->list, index->count, sizeof(*index->list), by_hook, NULL);
	smp_store_release(&load->references, index); /* whole, for a panic */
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

void profbuf_references_prepare(const struct profbuf_load *callee)
{
	struct profbuf_load *load;

	for_each_load(load) {
		if (!load->references && can_refer(load, callee))
			build(load);
	}
}

static void visit_load(const struct profbuf_load *load, unsigned long hook,
		       profbuf_reference_visitor *visit, void *context)
{
	const struct profbuf_references *index = load->references;
	size_t low = 0, high = index->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (index->list[middle].hook < hook)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < index->count && index->list[low].hook == hook; low++)
		visit(load, &index->list[low], context);
}

bool profbuf_references_visit(const struct profbuf_load *callee, unsigned long hook,
			      profbuf_reference_visitor *visit, void *context)
{
	const struct profbuf_load *load;

	for_each_load(load) {
		if (!can_refer(load, callee))
			continue;
		if (!load->references)
			return false;
		visit_load(load, hook, visit, context);
	}
	return true;
}

static void note_jump(const struct profbuf_load *load, const struct profbuf_reference *reference,
		      void *found)
{
	*(bool *)found |= reference->kind == PROFBUF_REFERENCE_JUMP;
}

bool profbuf_references_have_jump(const struct profbuf_load *load, unsigned long hook)
{
	bool found = false;

	if (load->references)
		visit_load(load, hook, note_jump, &found);
	return found;
}
