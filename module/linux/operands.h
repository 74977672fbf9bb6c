/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFBUF_OPERANDS_H
#define PROFBUF_OPERANDS_H

#include "load.h"

typedef void profbuf_operand_visitor(void *context, unsigned long address);

bool profbuf_operands_visit(const struct profbuf_place *place, profbuf_operand_visitor *visit,
			    void *context);

#endif
