// SPDX-License-Identifier: GPL-2.0
/*
 * The names and extents of functions, looked up while their text is still loaded.
 */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "calls.h"
#include "compat/compat.h"
#include "image.h"
#include "panic.h"
#include "symbols.h"

struct symbol {
	struct rb_node node;
	u32 section;
	u32 offset;
	u32 size;
	char name[];
};

#define to_symbol(entry) rb_entry(entry, struct symbol, node)

/* Under profbuf_lock: a buffer, and the ends of what is known to be vmlinux. */
static char name[KSYM_SYMBOL_LEN];
static unsigned long first, last;

static int compare_place(const void *key, const struct rb_node *node)
{
	const struct profbuf_place *place = key;
	const struct symbol *symbol = to_symbol(node);

	if (place->section != symbol->section)
		return place->section < symbol->section ? -1 : 1;
	if (place->offset < symbol->offset)
		return -1;
	return place->offset - symbol->offset >= symbol->size;
}

static bool symbol_less(struct rb_node *a, const struct rb_node *b)
{
	const struct profbuf_place place = { NULL, to_symbol(a)->section, to_symbol(a)->offset };

	return compare_place(&place, b) < 0;
}

/*
 * Leaves the text for @address in the buffer "name", and returns the end of the name or NULL.
 * All that is exported is "name+0x1f/0x80 [module]", or a bare number where there is no name.
 */
static char *print_symbol(unsigned long address)
{
	return sprint_symbol(name, address) > 0 ? strchr(name, '+') : NULL;
}

/*
 * BPF programs can lie near vmlinux, and their names look like its own. Their offsets would
 * give away where the kernel is. But each page of vmlinux has a symbol, and a page with none
 * lies between it and any other code. So its known part grows page by page, as far as needed.
 */
static bool is_in_vmlinux(unsigned long address)
{
	if (!first)
		first = last = (unsigned long)sprint_symbol;
	while (address + PAGE_SIZE <= first && print_symbol(first - PAGE_SIZE))
		first -= PAGE_SIZE;
	while (address >= last + PAGE_SIZE && print_symbol(last + PAGE_SIZE))
		last += PAGE_SIZE;
	return address + PAGE_SIZE > first && address < last + PAGE_SIZE;
}

bool profbuf_symbols_in_image(unsigned long address)
{
	struct profbuf_place place;

	return profbuf_load_locate(&place, address) && (place.load->mod || is_in_vmlinux(address));
}

/* A module cannot ask where the text ends, so this may run on into the read-only data. */
struct profbuf_range profbuf_symbols_kernel_text(const struct profbuf_load *kernel)
{
	struct profbuf_range text = kernel->text[PROFBUF_SECTION_TEXT];

	if (__is_defined(MODULE)) {
		is_in_vmlinux(text.base);
		is_in_vmlinux((unsigned long)_ctype);
		text.base = first & PAGE_MASK;
		text.size = min_t(unsigned long, PAGE_ALIGN(last), (uintptr_t)_ctype) - text.base;
	}
	return text;
}

/* The nearest symbol at or before @address, or NULL. The name lasts until the next look-up. */
const char *profbuf_symbols_name(unsigned long address, struct profbuf_range *range)
{
	char *plus = print_symbol(address);
	unsigned long offset;

	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &range->size) != 2)
		return NULL;
	*plus = '\0';
	range->base = address - offset;
	return name;
}

/* The function or variable that holds @address. Unlike kallsyms, this knows its true size. */
bool profbuf_symbols_in_module(const struct module *mod, unsigned long address,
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

/* Narrows @range to what lies between ftrace's sites on each side of @address. */
static void cut_at_sites(const struct module *mod, unsigned long address,
			 struct profbuf_range *range)
{
#if PROFBUF_HAVE_CALLS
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

#ifdef PROFBUF_READS_CODE

/* In a stripped module, a function runs from one of ftrace's sites to the next. */
bool profbuf_symbols_function(unsigned long address, struct profbuf_range *range)
{
	struct profbuf_place place;
	const struct module *mod;

	if (!profbuf_load_locate(&place, address))
		return false;
	mod = place.load->mod;
	if (!mod)
		return is_in_vmlinux(address) && profbuf_symbols_name(address, range);
	if (profbuf_symbols_in_module(mod, address, range))
		return true;

	*range = place.load->text[place.section];
	cut_at_sites(mod, address, range);
	return true;
}

#endif

/*
 * Leaves the name of the symbol that holds @address in the buffer "name". kallsyms would stretch
 * a symbol over the functions that follow it, if strip has removed theirs.
 */
static bool name_in_module(const struct module *mod, unsigned long address,
			   struct profbuf_range *range)
{
	struct profbuf_range other;
	unsigned long label;

	if (profbuf_symbols_in_module(mod, address, range))
		return profbuf_symbols_name(range->base, &other);

	/* A label in assembly code may have no size. It ends where a compiled function begins. */
	if (!profbuf_symbols_name(address, range) ||
	    profbuf_symbols_in_module(mod, range->base, &other))
		return false;
	label = range->base;
	cut_at_sites(mod, address, range);
	return range->base == label;
}

/* Fills in @symbol and the buffer "name", or returns false. */
static bool look_up(struct symbol *symbol, const struct profbuf_place *place)
{
	const struct profbuf_range *text = &place->load->text[place->section];
	unsigned long address = text->base + place->offset;
	const struct module *mod = place->load->mod;
	struct profbuf_range range;
	bool named;

	named = mod ? name_in_module(mod, address, &range) :
		      is_in_vmlinux(address) && profbuf_symbols_name(address, &range);
	/* The nearest label can be in another section. */
	if (!named || range.base < text->base || address - range.base >= range.size)
		return false;

	symbol->section = place->section;
	symbol->offset = range.base - text->base;
	symbol->size = min(range.size, text->size - symbol->offset);
	return true;
}

/*
 * Finds the place of @address, gives its load an image, and has the image keep the
 * name. Returns -ENOENT for an address that is in no image.
 */
int profbuf_symbols_resolve(struct profbuf_place *place, unsigned long address)
{
	struct profbuf_image *image;
	struct symbol found, *symbol;

	if (!profbuf_load_locate(place, address))
		return -ENOENT;
	image = profbuf_image_of(place->load);
	if (!image)
		return -ENOMEM;
	if (rb_find(place, &image->sites.symbols, compare_place))
		return 0;

	if (!look_up(&found, place))
		return place->load->mod ? 0 : -ENOENT;
	symbol = profbuf_alloc(struct_size(symbol, name, strlen(name) + 1));
	if (!symbol)
		return -ENOMEM;
	*symbol = found;
	memcpy(symbol->name, name, strlen(name) + 1);
	rb_add(&symbol->node, &image->sites.symbols, symbol_less);
	return 0;
}

void profbuf_symbols_clear(struct rb_root *symbols)
{
	struct symbol *symbol, *next;

	rbtree_postorder_for_each_entry_safe(symbol, next, symbols, node)
		kfree(symbol);
	*symbols = RB_ROOT;
}

static u32 part_of(const struct rb_node *node)
{
	return profbuf_part_of(to_symbol(node)->section, to_symbol(node)->offset);
}

void profbuf_symbols_put(struct profbuf_encoder *enc, const struct rb_root *symbols, u32 image)
{
	const struct rb_node *node = rb_first(symbols);

	while (node) {
		u32 part = part_of(node);

		profbuf_record_begin(enc, PROFBUF_RECORD_SYMBOLS, image, 0, part);
		for (; node && part_of(node) == part; node = rb_next(node)) {
			const struct symbol *symbol = to_symbol(node);

			profbuf_put_uint(enc, symbol->section);
			profbuf_put_uint(enc, symbol->offset);
			profbuf_put_uint(enc, symbol->size);
			profbuf_put_string(enc, symbol->name);
		}
		profbuf_record_end(enc);
	}
}
