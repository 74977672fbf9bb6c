// SPDX-License-Identifier: GPL-2.0
/*
 * Three functions that each have more counters than a chunk holds. GCC takes
 * a call for a way out of the function, and so puts a counter after each.
 */
#include "wide.h"

#define FOUR(code) ((code), (code), (code), (code))
#define FIVE(code) ((code), FOUR(code))
#define STAGE(left) ((left) ? (left)--, FOUR(FOUR(FOUR(pbwide_step()))) : pbwide_step())
#define ALL_STAGES(left) FIVE(FOUR(FOUR(STAGE(left))))

static void first(unsigned int stages)
{
	ALL_STAGES(stages);
}

static void second(unsigned int stages)
{
	ALL_STAGES(stages);
}

static void third(unsigned int stages)
{
	ALL_STAGES(stages);
}

void pbwide_run(unsigned int stages)
{
	first(stages);
	second(stages / 2 * 2);
	third(stages / 5 * 5);
}
