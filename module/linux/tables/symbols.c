// SPDX-License-Identifier: GPL-2.0
/*
 * The names and extents of the functions that an image's arcs and samples are in. They are looked
 * up while the text is still loaded, and kept in a tree in order of address.
 */
#include "tables/tables.h"

struct symbol {
	struct rb_node node;
	u32 section;
	u32 offset;
	u32 size;
	char name[];
};

#define to_symbol(entry) rb_entry(entry, struct symbol, node)

static int compare_location(const void *key, const struct rb_node *node)
{
	const struct profbuf_location *where = key;
	const struct symbol *symbol = to_symbol(node);

	if (where->section != symbol->section)
		return where->section < symbol->section ? -1 : 1;
	if (where->offset < symbol->offset)
		return -1;
	return where->offset - symbol->offset >= symbol->size;
}

static bool symbol_less(struct rb_node *a, const struct rb_node *b)
{
	const struct profbuf_location where = { NULL, to_symbol(a)->section, to_symbol(a)->offset };

	return compare_location(&where, b) < 0;
}

/*
 * Locates @address, gives its load an image, and has the image keep the function's name. Returns
 * -ENOENT for an address that is in no image. A stripped module's code needs no name. @start gets
 * the function's offset, or that of @address if it has no symbol.
 */
int profbuf_symbols_find(struct profbuf_location *where, unsigned long address, u32 *start)
{
	struct profbuf_range text, function;
	struct rb_root *symbols;
	struct symbol *symbol;
	struct rb_node *known;
	const char *name;

	if (!profbuf_locate(where, address))
		return -ENOENT;
	if (!profbuf_image_of(where->load))
		return -ENOMEM;
	symbols = &profbuf_histogram_of(where->load->image)->symbols;
	known = rb_find(where, symbols, compare_location);
	*start = known ? to_symbol(known)->offset : where->offset;
	if (known)
		return 0;

	text = where->load->text[where->section];
	name = profbuf_function_name(where->load->mod, address, &function);
	/* The nearest label can be in another section. */
	if (!name || function.base < text.base || !profbuf_in_range(address, function))
		return where->load->mod ? 0 : -ENOENT;

	symbol = profbuf_alloc(struct_size(symbol, name, strlen(name) + 1));
	if (!symbol)
		return -ENOMEM;
	symbol->section = where->section;
	symbol->offset = function.base - text.base;
	symbol->size = min(function.size, text.size - symbol->offset);
	memcpy(symbol->name, name, strlen(name) + 1);
	rb_add(&symbol->node, symbols, symbol_less);
	*start = symbol->offset;
	return 0;
}

void profbuf_symbols_free(struct rb_root *symbols)
{
	struct symbol *symbol, *next;

	rbtree_postorder_for_each_entry_safe(symbol, next, symbols, node)
		kfree(symbol);
}

static u32 part_of(const struct rb_node *node)
{
	return profbuf_part_of(to_symbol(node)->section, to_symbol(node)->offset);
}

void profbuf_symbols_encode(struct profbuf_image *image, struct profbuf_encoder *enc)
{
	const struct rb_node *node = rb_first(&profbuf_histogram_of(image)->symbols);

	while (node) {
		u32 part = part_of(node);

		profbuf_image_record(enc, image, PROFBUF_RECORD_SYMBOLS, 0, part);
		for (; node && part_of(node) == part; node = rb_next(node)) {
			const struct symbol *symbol = to_symbol(node);

			profbuf_put_address(enc, symbol->section, symbol->offset);
			profbuf_put_uint(enc, symbol->size);
			profbuf_put_string(enc, symbol->name);
		}
		profbuf_record_end(enc);
	}
}
