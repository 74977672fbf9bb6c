/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a word that the user typed means an image, a source file or a function.
 * Every command matches through here. "Names" in Documentation/extract.md has the rules.
 */
#ifndef PROFBUF_NAMES_H
#define PROFBUF_NAMES_H

#include <stdbool.h>

/* The module's name if @word is the path of its file, or else @word. The caller frees it. */
char *image_name(const char *word);

/* @text itself, or as profbuf prints it. */
bool means_text(const char *word, const char *text);

bool means_image(const char *word, const char *image);

/* module/glob.mk has the same rule for builds. */
bool means_file(const char *word, const char *path);

/* @name may have the suffixes that tell equal names apart. @image may be NULL. */
bool means_function(const char *word, const char *name, const char *image);

#endif
