// SPDX-License-Identifier: GPL-2.0
/*
 * An object with no functions, which has no .gcda.
 */
#include "sieve.h"

const unsigned int limit = 10000;
