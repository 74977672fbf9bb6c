// SPDX-License-Identifier: GPL-2.0
/*
 * The rules by which typed words match images, source files and functions.
 * Each accepts every form in which profbuf prints such a name.
 */
#include <fnmatch.h>

#include "lib/base/files.h"

char *image_name(const char *word)
{
	static const char *const endings[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst" };
	const char *file = path_base_name(word);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (ends_with(file, endings[i]) && !streq(file, endings[i]))
			return xstrndup(file, strlen(file) - strlen(endings[i]));
	return xstrdup(word);
}

bool means_text(const char *word, const char *text)
{
	AUTO_FREE char *printed = strstr(word, "\\x") ? printable_text(text) : NULL;

	return streq(word, text) || (printed && streq(word, printed));
}

bool means_id(const char *word, const char *id)
{
	return !strncasecmp(word, id, strlen(word));
}

static bool is_dash(char character)
{
	return character == '-' || character == '_';
}

bool means_image(const char *word, const char *image)
{
	AUTO_FREE char *name = image_name(word);
	size_t i = 0;

	while (name[i] && (name[i] == image[i] || (is_dash(name[i]) && is_dash(image[i]))))
		i++;
	return name[i] == image[i] || means_text(word, image);
}

/* A name can hold characters that are special in a glob, as "operator[]" does. */
static bool fits(const char *word, const char *text)
{
	return means_text(word, text) || !fnmatch(word, text, 0);
}

bool means_file(const char *word, const char *path)
{
	if (starts_with(word, "./"))
		word += 2;
	while (!fits(word, path)) {
		path = strchr(path, '/');
		if (!path++)
			return false;
	}
	return true;
}

/* In a C++ function's full name a '*' is a pointer, so as a glob it would fit other overloads. */
static bool fits_function(const char *word, const char *name)
{
	const char *full = demangled(name);

	return fits(word, name) ||
	       (full != name && (means_text(word, full) || fits(word, demangled_bare(name))));
}

bool means_function(const char *word, const char *name, const char *image)
{
	const char *at = strrchr(word, '@');
	AUTO_FREE char *glob = xstrndup(word, at ? (size_t)(at - word) : strlen(word));
	AUTO_FREE char *plain = xstrndup(name, strcspn(name, "@"));

	if (fits_function(word, name))
		return true;
	/* gprof shows some names with an '@' and no image. */
	if (at && at[1] && !(image && means_image(at + 1, image)))
		return false;
	return fits_function(glob, plain) || fits_function(glob, name);
}
