// SPDX-License-Identifier: GPL-2.0
/*
 * Emits an object's counters, and the table through which the runtime finds them. That is a
 * struct profbuf_plugin_table, which points to the fields of the object's LAYOUT record.
 *
 * In firmware, each function's counters are a piece with a section of its own, so that the linker
 * discards them with the function. The piece's entry in the LAYOUT record goes with it, because
 * they are in one section group. The pieces that are left close up, and so do their entries.
 */
#include "plugin.h"

#include "../../include/profbuf/format.h"

bool tables_in_elf, retain_counters;

/* What makes this object's section names differ from any other's. */
static unsigned int object_key;

static bool is_for_library(void)
{
	return !strcmp(profile_info_section, "profbuf_objects");
}

/* A benchmark runs per-CPU counters in a process, and they have a module's layout there too. */
bool is_for_firmware(void)
{
	return is_for_library() && counting != COUNT_PER_CPU;
}

/* For the library, each word has a second one, where a mark saves the bits of earlier intervals. */
static unsigned long bytes_of_bits(void)
{
	return gcno.bit_words * (is_for_library() ? 16UL : 8UL);
}

static void put_pointer(const std::string &symbol)
{
	fprintf(asm_out_file, "\t.balign %d\n\t.dc.a %s\n", POINTER_SIZE / BITS_PER_UNIT,
		symbol.c_str());
}

/* RISC-V's assembler takes only one number in each of these. */
static void put_numbers(std::initializer_list<size_t> numbers)
{
	for (size_t number : numbers)
		fprintf(asm_out_file, "\t.uleb128 %zu\n", number);
}

static void put_little_endian(unsigned int word)
{
	for (int shift = 0; shift < 32; shift += 8)
		fprintf(asm_out_file, "\t.byte %u\n", word >> shift & 0xff);
}

static void put_zeros(const std::string &symbol, unsigned int alignment, unsigned long size)
{
	const char *name = symbol.c_str();

	fprintf(asm_out_file, "\t.balign %u\n%s: .org . + %lu\n", alignment, name, size);
	fprintf(asm_out_file, "\t.type %s, STT_OBJECT\n\t.size %s, %lu\n", name, name, size);
}

static void close_section(void)
{
	fputs("\t.popsection\n", asm_out_file);
}

/* A linker keeps these in the order of @place, whether it sorts sections by name or not. */
static void open_part(const char *prefix, size_t place, const char *flags, const std::string &group)
{
	bool has_bytes = strchr(flags, 'w') == NULL;

	fputs("\t.pushsection ", asm_out_file);
	if (prefix)
		fprintf(asm_out_file, "%s.profbuf.%08x.%06zu", prefix, object_key, place);
	else
		fputs(PROFBUF_ELF_TABLES, asm_out_file);
	fprintf(asm_out_file, ", \"%s%s\", %%%s%s%s\n", flags, group.empty() ? "" : "G",
		has_bytes ? "progbits" : "nobits", group.empty() ? "" : ", ", group.c_str());
}

static void open_counters(size_t place, const std::string &group = "")
{
	open_part(retain_counters ? ".noinit" : ".bss", place, "aw", group);
}

static void open_fields(size_t place, const std::string &group = "")
{
	if (tables_in_elf)
		open_part(NULL, place, "", group);
	else
		open_part(".rodata", place, "a", group);
}

/* The fields of the LAYOUT record from the width on, without the pieces. */
static void put_fields(unsigned int stamp)
{
	put_numbers({ counter_width(), gcno.bit_words });
	put_little_endian(gcno_version());
	put_little_endian(stamp);
	put_numbers({ gcno.functions.size(), gcno.counters.size() });
}

/* A module's counters are one piece. */
static void emit_for_kernel(unsigned int stamp)
{
	unsigned long size = gcno.counters.size() * counter_width();

	fputs("\t.pushsection .bss\n", asm_out_file);
	if (counting != COUNT_PER_CPU)
		put_zeros("__profbuf_counters", 8, size);
	if (gcno.bit_words)
		put_zeros("__profbuf_bits", 8, bytes_of_bits());
	close_section();
	fprintf(asm_out_file, "\t.set .Lprofbuf_counters_end, __profbuf_counters + %lu\n", size);

	fputs("\t.pushsection .rodata\n.Lprofbuf_fields:\n", asm_out_file);
	put_fields(stamp);
	put_numbers({ 0, gcno.counters.size() });
	fputs(".Lprofbuf_fields_end:\n", asm_out_file);
	close_section();
}

static void emit_pieces(void)
{
	unsigned int alignment = std::max(counter_width(), 2U);
	size_t end = pieces.size() + 1;

	open_counters(0);
	put_zeros("__profbuf_counters", alignment, 0);
	close_section();
	for (size_t i = 0; i < pieces.size(); i++) {
		std::string name = piece_name(i);
		unsigned int count =
			(i + 1 < pieces.size() ? pieces[i + 1] : gcno.counters.size()) - pieces[i];

		open_counters(i + 1, name);
		put_zeros(name, alignment, (unsigned long)count * counter_width());
		close_section();
		open_fields(i + 1, name);
		put_numbers({ pieces[i], count });
		close_section();
	}
	open_counters(end);
	fprintf(asm_out_file, "\t.balign %u\n.Lprofbuf_counters_end:\n", alignment);
	close_section();

	if (gcno.bit_words) {
		open_counters(end + 1);
		put_zeros("__profbuf_bits", 8, bytes_of_bits());
		close_section();
	}
}

static void emit_for_firmware(const std::string &path, unsigned int stamp)
{
	object_key = crc32_string(stamp, path.c_str());
	open_fields(0);
	if (tables_in_elf) {
		put_numbers({ 0, 0 });
		put_little_endian(object_key);
		put_numbers({ path.size() });
		assemble_string(path.c_str(), path.size());
	} else {
		fputs(".Lprofbuf_fields:\n", asm_out_file);
	}
	put_fields(stamp);
	close_section();
	emit_pieces();

	open_part(".rodata", pieces.size() + 1, "a", "");
	if (tables_in_elf) {
		fputs(".Lprofbuf_fields:\n", asm_out_file);
		put_numbers({ counter_width(), gcno.bit_words });
		put_little_endian(object_key);
	}
	fputs(".Lprofbuf_fields_end:\n", asm_out_file);
	close_section();

	/* By this word, the host can tell whether a RAM dump is from this build and address. */
	fprintf(asm_out_file, "\t.pushsection .data\n\t.balign %d\n.Lprofbuf_check:\n",
		POINTER_SIZE / BITS_PER_UNIT);
	put_pointer(".Lprofbuf_counters_end + " + std::to_string(stamp & 0xfffff));
	close_section();

	/* Nothing in the library needs the files that define these, so the object takes them in. */
	fputs("\t.globl profbuf_plugin_table_open\n", asm_out_file);
	if (retain_counters)
		fputs("\t.globl profbuf_forget\n", asm_out_file);
}

void table_emit(unsigned int stamp)
{
	std::string path = gcno.path.substr(0, gcno.path.rfind('.')) + ".gcda";

	if (counting == COUNT_PER_CPU)
		percpu_emit(gcno.counters.size());
	if (gcno.counters.empty())
		return;
	if (is_for_firmware())
		emit_for_firmware(path, stamp);
	else
		emit_for_kernel(stamp);

	open_section(flag_pic ? ".data.rel.ro" : ".rodata");
	fprintf(asm_out_file, "\t.balign %d\n", POINTER_SIZE / BITS_PER_UNIT);
	fprintf(asm_out_file,
		".Lprofbuf_plugin_table: .long %#x\n\t.byte %d, %d, 0, 0\n\t.long %u\n",
		PROFBUF_PLUGIN_TABLE, exact_log2(counter_width()), retain_counters, gcno.bit_words);
	put_pointer(gcno.bit_words ? "__profbuf_bits" : "0");
	put_pointer("__profbuf_counters");
	put_pointer(".Lprofbuf_counters_end");
	put_pointer(".Lprofbuf_fields");
	put_pointer(".Lprofbuf_fields_end");
	put_pointer(is_for_firmware() ? ".Lprofbuf_check" : "0");
	if (tables_in_elf)
		path.clear();
	assemble_string(path.c_str(), path.size() + 1);
	close_section();

	open_section(profile_info_section);
	put_pointer(".Lprofbuf_plugin_table");
	close_section();
}
