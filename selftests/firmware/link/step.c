// SPDX-License-Identifier: GPL-2.0
#include "steps.h"

int stride(int position)
{
	return position + 1;
}
