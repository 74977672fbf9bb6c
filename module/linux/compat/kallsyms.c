// SPDX-License-Identifier: GPL-2.0
/*
 * Symbol look-up and the bounds of the kernel's text. All that kallsyms exports is
 * sprint_symbol(), so this parses what that prints, and reads a module's symbol table itself.
 */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <asm/sections.h>

#include "compat/unexported.h"

/* Holds each name that is returned, until the next call into this file. */
static char name[KSYM_SYMBOL_LEN];

/* Addresses in the lowest and the highest page that are known to be vmlinux's. */
static unsigned long first, last;

/*
 * Prints "name+0x1f/0x80 [module]" and returns the end of the name. Returns NULL if there is no
 * symbol, for which the kernel prints a bare number.
 */
static char *print_symbol(unsigned long address)
{
	return sprint_symbol(name, address) > 0 ? strchr(name, '+') : NULL;
}

/*
 * A range that holds the kernel's text. For profbuf.ko it is a generous guess, which may overlap
 * modules. Init text is left out: it is freed before anyone can start calls or samples.
 */
struct profbuf_range profbuf_vmlinux_bounds(void)
{
#ifdef MODULE
	return (struct profbuf_range){ (unsigned long)sprint_symbol - SZ_256M, SZ_512M };
#else
	return (struct profbuf_range){ (unsigned long)_stext, _etext - _stext };
#endif
}

/*
 * BPF programs can lie near vmlinux, and their names look like its own. Their offsets would
 * give away where the kernel is. But each page of vmlinux has a symbol, and a page with none
 * lies between it and any other code. So its known part grows page by page, as far as needed.
 */
bool profbuf_in_vmlinux(unsigned long address)
{
	if (!first)
		first = last = (unsigned long)sprint_symbol;
	while (address + PAGE_SIZE <= first && print_symbol(first - PAGE_SIZE))
		first -= PAGE_SIZE;
	while (address >= last + PAGE_SIZE && print_symbol(last + PAGE_SIZE))
		last += PAGE_SIZE;
	return address + PAGE_SIZE > first && address < last + PAGE_SIZE;
}

/* A module cannot ask where the text ends, so this may run on into the read-only data. */
struct profbuf_range profbuf_vmlinux_text(void)
{
	struct profbuf_range text = profbuf_vmlinux_bounds();

	if (__is_defined(MODULE)) {
		profbuf_in_vmlinux(text.base);
		profbuf_in_vmlinux((unsigned long)_ctype);
		text.base = first & PAGE_MASK;
		text.size = min_t(unsigned long, PAGE_ALIGN(last), (uintptr_t)_ctype) - text.base;
	}
	return text;
}

/* The name of the nearest symbol at or before @address, or NULL. */
const char *profbuf_nearest_symbol(unsigned long address, struct profbuf_range *range)
{
	char *plus = print_symbol(address);
	unsigned long offset;

	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &range->size) != 2)
		return NULL;
	*plus = '\0';
	range->base = address - offset;
	return name;
}

/* Finds the function or variable that holds @address. Unlike kallsyms, this knows its true size. */
bool profbuf_module_symbol(const struct module *mod, unsigned long address,
			   struct profbuf_range *range)
{
	bool found = false;
#ifdef CONFIG_KALLSYMS
	const struct mod_kallsyms *table;

	/* The table that has the init text's symbols is freed along with that text. */
	rcu_read_lock();
	table = rcu_dereference(mod->kallsyms);
	for (unsigned int i = 0; !found && i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		unsigned long start = kallsyms_symbol_value(symbol);

		found = address - start < symbol->st_size;
		if (found)
			*range = (struct profbuf_range){ start, symbol->st_size };
	}
	rcu_read_unlock();
#endif
	return found;
}

/* Narrows @range to what lies between ftrace's call sites on each side of @address. */
void profbuf_clip_to_ftrace_sites(const struct module *mod, unsigned long address,
				  struct profbuf_range *range)
{
#ifdef CONFIG_DYNAMIC_FTRACE
	unsigned long end = range->base + range->size;

	for (unsigned int i = 0; i < mod->num_ftrace_callsites; i++) {
		unsigned long site = mod->ftrace_callsites[i];

		if (site > address)
			end = min(end, site);
		else
			range->base = max(range->base, site);
	}
	range->size = end - range->base;
#endif
}

/*
 * The name of the function that holds @address, in @mod or else in vmlinux; or NULL. kallsyms
 * alone would stretch a symbol over the functions that follow it, if strip has removed theirs.
 */
const char *profbuf_function_name(const struct module *mod, unsigned long address,
				  struct profbuf_range *range)
{
	struct profbuf_range other;
	unsigned long label;

	if (!mod)
		return profbuf_in_vmlinux(address) ? profbuf_nearest_symbol(address, range) : NULL;
	if (profbuf_module_symbol(mod, address, range))
		return profbuf_nearest_symbol(range->base, &other);

	/* A label in assembly code may have no size. It ends where a compiled function begins. */
	if (!profbuf_nearest_symbol(address, range) ||
	    profbuf_module_symbol(mod, range->base, &other))
		return NULL;
	label = range->base;
	profbuf_clip_to_ftrace_sites(mod, address, range);
	return range->base == label ? name : NULL;
}
