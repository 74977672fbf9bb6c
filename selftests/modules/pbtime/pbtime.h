/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PBTIME_H
#define PBTIME_H

#include <profbuf/scope.h>

/* Each source file gets a site of its own. */
static inline void in_both_files(void)
{
	PROFBUF_FUNCTION();
}

void pbtime_scopes(void);

#endif
