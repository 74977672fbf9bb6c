/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_ROUTES_H
#define PROFBUF_ROUTES_H

#include <linux/types.h>

/**
 * struct profbuf_route - what the code says of how a call came to a function
 * @caller: an address just after the call or jump that entered the function, or 0 if unknown
 * @witness: unless 0, @caller holds only if the function with this hook was seen to start with
 *	the same return address
 * @by_pointer: @caller holds only if the pointer that it used led straight to the function
 * @forwards: the function was reached through a pointer, and may jump on through another
 */
struct profbuf_route {
	unsigned long caller;
	unsigned long witness;
	bool by_pointer;
	bool forwards;
};

/* Both addresses are in images. It allocates and sleeps only if @may_sleep. */
struct profbuf_route profbuf_route_find(unsigned long return_address, unsigned long hook,
					bool may_sleep);

#endif
