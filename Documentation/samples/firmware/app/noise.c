// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "app.h"

uint32_t noise_next(uint32_t *seed)
{
	*seed = *seed * 1664525 + 1013904223;
	return *seed >> 16;
}
