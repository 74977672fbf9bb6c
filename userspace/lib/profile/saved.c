// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the coverage back from what "export --format json" wrote. Such a result needs no build
 * tree, so it can be compared with a later commit, or added to a run on another kernel.
 */
#include <jansson.h>

#include "lib/profile/gather.h"

#define NOT_SAVED "it is not what 'profbuf export --format json' writes"

static bool is_line(json_int_t number)
{
	return number >= 0 && number <= UINT32_MAX;
}

static bool read_point(struct gathering *gathering, struct point *point, json_t *json)
{
	json_int_t line, index = 0, count;
	const char *name = NULL;
	int failed;

	if (point->kind == POINT_LINE)
		failed = json_unpack(json, "[II!]", &line, &count);
	else if (point->kind == POINT_FUNCTION)
		failed = json_unpack(json, "[IIIs!]", &line, &index, &count, &name);
	else
		failed = json_unpack(json, "[III!]", &line, &index, &count);
	if (failed || !is_line(line) || !is_line(index) || count < 0)
		return false;
	point->line = line;
	point->index = index;
	point->count = count;
	point->name = name ? lasting(gathering, name) : NULL;
	return true;
}

/* Each line has eight hex digits. */
static bool read_line_checksums(struct gathering *gathering, struct source *source, const char *hex)
{
	AUTO_FREE struct buffer sums = {};
	size_t length = strlen(hex);

	if (length % 8 || strspn(hex, "0123456789abcdef") != length)
		return false;
	for (; *hex; hex += 8) {
		char digits[9] = {};
		uint32_t sum = strtoul(memcpy(digits, hex, 8), NULL, 16);

		buffer_add(&sums, &sum, sizeof(sum));
	}
	source->line_checksums = set_intern(&gathering->sources->texts, buffer_span(&sums))->key;
	return true;
}

static bool read_source(struct gathering *gathering, const char *image, json_t *file)
{
	struct source key = { image, .origin = FROM_SAVED_RESULT }, *source;
	const char *name, *hex;
	json_t *counts, *item;
	json_int_t checksum;
	size_t i;

	if (json_unpack(file, "{ss ss so}", "path", &key.path, "name", &name, "counts", &counts))
		return false;
	if (json_is_null(counts)) {
		diag_error("a saved result has no lines for %s, because its .gcno was missing",
			   key.path);
		return true;
	}
	if (json_unpack(counts, "{sI ss}", "checksum", &checksum, "line_checksums", &hex))
		return false;
	key.checksum = checksum;
	key.name = lasting(gathering, name);
	source = gather_file(gathering, key);
	for (enum point_kind kind = 0; kind < POINT_COUNTER; kind++) {
		json_t *list = json_object_get(counts, point_plurals[kind]);

		if (!json_is_array(list))
			return false;
		json_array_foreach(list, i, item) {
			struct point point = { kind };

			if (!read_point(gathering, &point, item))
				return false;
			source_add_point(source, point);
		}
	}
	return read_line_checksums(gathering, source, hex);
}

const char *gather_saved(struct gathering *gathering, struct span json)
{
	static const char bom[] = "\xef\xbb\xbf";
	size_t skip =
		json.size >= strlen(bom) && !memcmp(json.data, bom, strlen(bom)) ? strlen(bom) : 0;
	json_auto_t *root =
		json.size ? json_loadb((const char *)json.data + skip, json.size - skip, 0, NULL) :
			    NULL;
	json_t *images = json_object_get(json_object_get(root, "coverage"), "images");
	json_t *image, *files, *file;
	const char *name;
	size_t i, j;

	if (!json_is_array(images))
		return NOT_SAVED;
	json_array_foreach(images, i, image) {
		if (json_unpack(image, "{ss so}", "name", &name, "files", &files))
			return NOT_SAVED;
		json_array_foreach(files, j, file)
			if (!read_source(gathering, name, file))
				return NOT_SAVED;
	}
	return NULL;
}
