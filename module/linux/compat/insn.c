// SPDX-License-Identifier: GPL-2.0
/*
 * Fetches machine code for the decoders. It copies with a fault handler, since the kernel's text
 * has holes. It forgets what registers hold wherever control cannot have fallen through.
 */
#include "compat/insn.h"

static void forget_fields(struct profbuf_decoder *code)
{
	memset(code->fields, PROFBUF_NO_FIELD, sizeof(code->fields));
}

void profbuf_decoder_init(struct profbuf_decoder *code, unsigned long start, unsigned long end)
{
	memset(code, 0, offsetof(struct profbuf_decoder, window));
	code->next = start;
	code->end = end;
	forget_fields(code);
}

static bool fill_window(struct profbuf_decoder *code)
{
	size_t size = min_t(size_t, sizeof(code->window), code->end - code->next);

	if (copy_from_kernel_nofault(code->window, (void *)code->next, size))
		return false;
	memset(code->window + size, 0, sizeof(code->window) - size);
	code->window_start = code->next;
	code->window_end = code->next + sizeof(code->window) - PROFBUF_MAX_INSN;
	return true;
}

bool profbuf_decode_next(struct profbuf_decoder *code)
{
	if (code->next >= code->end || (code->next >= code->window_end && !fill_window(code)))
		return false;

	/* Register 0 holds a call's result on each of these machines. */
	if (code->flow == PROFBUF_FLOW_CALL || code->flow == PROFBUF_FLOW_INDIRECT_CALL)
		code->fields[0] = PROFBUF_NO_FIELD;
	else if (code->flow != PROFBUF_FLOW_NEXT && !code->conditional)
		forget_fields(code);

	code->flow = PROFBUF_FLOW_NEXT;
	code->conditional = false;
	code->constant = 0;
	profbuf_decode(code, code->window + (code->next - code->window_start));
	return true;
}
