// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a .gcda as the compiler's own runtime would. Whatever release of GCC its version word
 * names, Clang's runtime gives lengths in words, spells zeros out and puts the summary last.
 */
#include "lib/format/gcov.h"

/* The first of Clang's formats with each. */
#define WITH_GRAPH_CHECKSUM 47
#define WITH_OBJECT_SUMMARY 90

static void put_word(struct buffer *file, uint32_t word)
{
	buffer_number(file, word, sizeof(word));
}

static void put_tag(struct buffer *file, const struct gcda *gcda, uint32_t tag, int32_t words)
{
	int32_t unit = gcda->clang ? 4 : profbuf_gcc_release(gcda->version)->length_unit;

	put_word(file, tag);
	put_word(file, 4 * words / unit);
}

static void put_record(struct buffer *file, const struct gcda *gcda, uint32_t tag,
		       const uint32_t *words, int32_t count)
{
	put_tag(file, gcda, tag, count);
	for (int32_t i = 0; i < count; i++)
		put_word(file, words[i]);
}

/* A negative length stands for that many zeros. libgcov never shortens top-N lists in that way. */
static void put_counters(struct buffer *file, const struct gcda *gcda,
			 const struct gcda_counters *counters)
{
	bool spelled = counters->values || gcda->clang || counters->kind == PROFBUF_GCC_TOPN ||
		       counters->kind == PROFBUF_GCC_INDIRECT_CALL;
	int32_t words = 2 * (int32_t)counters->count;

	put_tag(file, gcda, GCOV_TAG_COUNTERS(counters->kind), spelled ? words : -words);
	for (size_t i = 0; spelled && i < counters->count; i++) {
		uint64_t value = counters->values ? counters->values[i] : 0;

		put_word(file, value);
		put_word(file, value >> 32);
	}
}

static void put_functions(struct buffer *file, const struct gcda *gcda)
{
	bool brief = gcda->clang && clang_format_version(gcda->version) < WITH_GRAPH_CHECKSUM;

	for_each(function, gcda->functions) {
		const struct function_id *id = &function->id;
		const uint32_t words[] = { id->ident, id->line_checksum, id->graph_checksum };

		put_record(file, gcda, PROFBUF_TAG_FUNCTION, words,
			   function->present ? ARRAY_SIZE(words) - brief : 0);
		for_each(counters, function->counters)
			put_counters(file, gcda, counters);
	}
}

void gcda_write(const struct gcda *gcda, struct buffer *file)
{
	uint32_t sum_max = MIN(gcda->sum_max, UINT32_MAX);

	file->size = 0;
	file->big_endian = gcda->big_endian;
	put_word(file, GCOV_DATA_MAGIC);
	put_word(file, gcda->version);
	put_word(file, gcda->stamp);
	if (!gcda->clang) {
		if (profbuf_gcc_release(gcda->version)->has_checksum)
			put_word(file, gcda->checksum);
		put_record(file, gcda, GCOV_TAG_OBJECT_SUMMARY, (uint32_t[]){ gcda->runs, sum_max },
			   2);
		put_functions(file, gcda);
		put_word(file, 0);
		return;
	}
	put_functions(file, gcda);
	if (clang_format_version(gcda->version) >= WITH_OBJECT_SUMMARY)
		put_record(file, gcda, GCOV_TAG_OBJECT_SUMMARY, (uint32_t[]){ gcda->runs, 0 }, 2);
	else
		put_record(file, gcda, GCOV_TAG_PROGRAM_SUMMARY, (uint32_t[]){ 0, 0, gcda->runs },
			   3);
	put_tag(file, gcda, 0, 0);
}
