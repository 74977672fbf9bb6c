// SPDX-License-Identifier: GPL-2.0
/*
 * Formats one figure for people: a count, a time or a share. The result does not depend
 * on the locale, so it can go in a terminal, a page or a drawing as it is.
 */
#include "lib/write/document.h"

struct cell count_cell(uint64_t count)
{
	struct cell cell = { .value = (double)count };
	char digits[24], *to = cell.text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return cell;
}

struct cell time_cell(double nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct cell cell = { .value = nanoseconds };
	double time = nanoseconds;
	size_t unit = 0;
	int decimals;

	for (; time >= 999.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		time /= 1000;
	decimals = unit ? (time < 99.95) + (time < 9.995) : 0;
	snprintf(cell.text, sizeof(cell.text), "%.*f %s", decimals, time, units[unit]);
	return cell;
}

struct cell share_cell(uint64_t part, uint64_t whole)
{
	double share = whole ? (double)part / (double)whole : 0;
	struct cell cell = { .value = share, .share = share, .bar = BAR_HEAT };

	snprintf(cell.text, sizeof(cell.text), "%.1f%%", 100 * share);
	return cell;
}

struct cell cover_cell(uint64_t hit, uint64_t total)
{
	struct cell cell = share_cell(hit, total);
	double percent = 100 * cell.share;

	if (!total)
		return (struct cell){};
	if (hit && percent < 0.1)
		percent = 0.1;
	if (hit < total && percent > 99.9)
		percent = 99.9;
	snprintf(cell.text, sizeof(cell.text), "%" PRIu64 "/%" PRIu64 " %5.1f%%", hit, total,
		 percent);
	cell.bar = BAR_COVER;
	return cell;
}

struct cell signed_cell(struct cell size, bool fall)
{
	struct cell cell = { .value = fall ? -size.value : size.value };

	if (size.value <= 0)
		return size;
	snprintf(cell.text, sizeof(cell.text), "%c%.62s", fall ? '-' : '+', size.text);
	return cell;
}
