// SPDX-License-Identifier: GPL-2.0
/*
 * Matches the patterns that a user gave for functions against a profile.
 * A pattern that matches nothing is a mistake, and must not pass for an empty result.
 */
#include "lib/analysis/analysis.h"

bool words_mean_function(struct words words, const char *name, const char *image)
{
	for_each_value(word, words)
		if (means_function(word, name, image))
			return true;
	return !words.count;
}

static bool has_function(const struct profile *profile, const char *word)
{
	for_each(function, profile->graph.functions)
		if (means_function(word, function->name, function_image(function)))
			return true;
	for_each(scope, profile->scopes)
		if (means_function(word, scope->name, scope->build->name))
			return true;
	return false;
}

bool profiles_have_functions(const struct profile *a, const struct profile *b, struct words words)
{
	bool all = true;

	for_each_value(word, words) {
		if (has_function(a, word) || has_function(b, word))
			continue;
		diag_error(
			"no recorded function or timer matches '%s'; 'profbuf report --all' lists them",
			word);
		all = false;
	}
	return all;
}
