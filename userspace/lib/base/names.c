// SPDX-License-Identifier: GPL-2.0
/*
 * The rules by which typed words match images, source files and functions.
 * Each accepts every form in which profbuf prints such a name.
 */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/message.h"
#include "lib/base/names.h"
#include "lib/base/paths.h"

char *image_name(const char *word)
{
	static const char *const endings[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst" };
	const char *file = path_base_name(word);
	size_t length = strlen(file);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		size_t size = strlen(endings[i]);

		if (length > size && !strcmp(file + length - size, endings[i]))
			return must(strndup(file, length - size));
	}
	return must(strdup(word));
}

bool means_text(const char *word, const char *text)
{
	char *printed = strstr(word, "\\x") ? printable_text(text) : NULL;
	bool same = !strcmp(word, text) || (printed && !strcmp(word, printed));

	free(printed);
	return same;
}

static bool is_dash(char character)
{
	return character == '-' || character == '_';
}

bool means_image(const char *word, const char *image)
{
	char *name = image_name(word);
	size_t i = 0;
	bool same;

	while (name[i] && (name[i] == image[i] || (is_dash(name[i]) && is_dash(image[i]))))
		i++;
	same = name[i] == image[i];
	free(name);
	return same || means_text(word, image);
}

/* A name can hold characters that are special in a glob, as "operator[]" does. */
static bool fits(const char *word, const char *text)
{
	return means_text(word, text) || !fnmatch(word, text, 0);
}

bool means_file(const char *word, const char *path)
{
	if (!strncmp(word, "./", 2))
		word += 2;
	while (!fits(word, path)) {
		path = strchr(path, '/');
		if (!path++)
			return false;
	}
	return true;
}

bool means_function(const char *word, const char *name, const char *image)
{
	const char *at = strrchr(word, '@');
	char *glob, *plain;
	bool same;

	if (fits(word, name))
		return true;
	/* gprof shows some names with an '@' and no image. */
	if (at && at[1] && !(image && means_image(at + 1, image)))
		return false;
	glob = must(strndup(word, at ? (size_t)(at - word) : strlen(word)));
	plain = must(strndup(name, strcspn(name, "@")));
	same = fits(glob, plain) || fits(glob, name);
	free(glob);
	free(plain);
	return same;
}
