// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes arm64 code: branches, the pairs of instructions that form an address, and loads
 * from structures. Instructions are little-endian, whatever the data's order.
 */
#include "compat/insn.h"

#define INSN_SIZE 4

#define BTI_C 0xd503245f
#define MOV_X9_LR 0xaa1e03e9 /* which ftrace puts before its call */
#define BRK_KPROBE 0xd4200080 /* which a probe puts in place of the first instruction */
#define BR_X16 0xd61f0200

#define REG_FP 29
#define REG_SP 31

#define RD(insn) ((insn) % 32)
#define RN(insn) ((insn) >> 5 & 31)
#define RM(insn) ((insn) >> 16 & 31)
#define IMM12(insn) ((insn) >> 10 & 0xfff)

#define IS_B(insn) matches(insn, 0xfc000000, 0x14000000)
#define IS_BL(insn) matches(insn, 0xfc000000, 0x94000000)
#define IS_B_COND(insn) matches(insn, 0xff000000, 0x54000000)
#define IS_CBZ(insn) matches(insn, 0x7e000000, 0x34000000)
#define IS_TBZ(insn) matches(insn, 0x7e000000, 0x36000000)
#define IS_BRANCH_TO_REGISTER(insn) matches(insn, 0xfe000000, 0xd6000000)
#define IS_ADR(insn) matches(insn, 0x9f000000, 0x10000000)
#define IS_ADRP(insn) matches(insn, 0x9f000000, 0x90000000)
#define IS_ADD(insn) matches(insn, 0xffc00000, 0x91000000)
#define IS_LDR(insn) matches(insn, 0xffc00000, 0xf9400000)
#define IS_MOV(insn) matches(insn, 0xffe0ffe0, 0xaa0003e0)
#define IS_LDP(insn) matches(insn, 0xfe400000, 0xa8400000)
#define IS_STORE(insn) matches(insn, 0x0a400000, 0x08000000)

static bool matches(u32 insn, u32 mask, u32 value)
{
	return (insn & mask) == value;
}

static bool read_insns(u32 *insns, unsigned long address, size_t count)
{
	if (address % INSN_SIZE ||
	    copy_from_kernel_nofault(insns, (void *)address, count * INSN_SIZE))
		return false;
	le32_to_cpu_array(insns, count);
	return true;
}

/* A branch's offset in bytes. Its field counts instructions, in @bits bits from bit @shift up. */
static long displacement(u32 insn, int shift, int bits)
{
	return sign_extend64(insn >> shift, bits - 1) * INSN_SIZE;
}

static unsigned long adr_value(u32 insn, unsigned long address)
{
	long offset = displacement(insn, 5, 19) + (insn >> 29 & 3);

	return IS_ADRP(insn) ? round_down(address, 4096) + offset * 4096 : address + offset;
}

static void decode_data(struct profbuf_decoder *code, u32 insn, unsigned long address)
{
	int field = PROFBUF_NO_FIELD;

	if (IS_STORE(insn))
		return;
	if (IS_ADRP(insn))
		code->pages[RD(insn)] = adr_value(insn, address);
	else if (IS_ADR(insn))
		code->constant = adr_value(insn, address);
	else if (IS_ADD(insn))
		code->constant = code->pages[RN(insn)] + IMM12(insn);
	else if (IS_LDR(insn) && RN(insn) != REG_SP && RN(insn) != REG_FP)
		field = IMM12(insn) * sizeof(long);
	else if (IS_MOV(insn))
		field = code->fields[RM(insn)];
	else if (IS_LDP(insn))
		code->fields[insn >> 10 & 31] = PROFBUF_NO_FIELD;
	code->fields[RD(insn)] = field;
}

void profbuf_decode(struct profbuf_decoder *code, const u8 *bytes)
{
	u32 insn = le32_to_cpup((const __le32 *)bytes);
	unsigned long address = code->next;

	code->next += INSN_SIZE;
	if (IS_B(insn) || IS_BL(insn)) {
		code->flow = IS_B(insn) ? PROFBUF_FLOW_JUMP : PROFBUF_FLOW_CALL;
		code->target = address + displacement(insn, 0, 26);
	} else if (IS_B_COND(insn) || IS_CBZ(insn) || IS_TBZ(insn)) {
		code->flow = PROFBUF_FLOW_JUMP;
		code->conditional = true;
		code->target = address + displacement(insn, 5, IS_TBZ(insn) ? 14 : 19);
	} else if (IS_BRANCH_TO_REGISTER(insn)) {
		unsigned int kind = insn >> 21 & 7; /* br, blr, or a return */

		code->flow = kind == 0 ? PROFBUF_FLOW_INDIRECT_JUMP :
			     kind == 1 ? PROFBUF_FLOW_INDIRECT_CALL :
					 PROFBUF_FLOW_RETURN;
		code->field = code->fields[RN(insn)];
	} else {
		decode_data(code, insn, address);
	}
}

/* A module reaches far code through an entry of its PLT: adrp, add and br, all with x16. */
static unsigned long past_plt(unsigned long address)
{
	u32 plt[3];

	if (read_insns(plt, address, ARRAY_SIZE(plt)) && IS_ADRP(plt[0]) && IS_ADD(plt[1]) &&
	    plt[2] == BR_X16)
		return adr_value(plt[0], address) + IMM12(plt[1]);
	return address;
}

void profbuf_skip_thunk(struct profbuf_decoder *code)
{
	code->target = past_plt(code->target);
}

unsigned long profbuf_ftrace_ip(unsigned long entry)
{
	u32 insns[2];

	entry = past_plt(entry);
	if (!read_insns(insns, entry, ARRAY_SIZE(insns)))
		return 0;
	if (insns[0] == BRK_KPROBE)
		insns[0] = insns[1] == MOV_X9_LR ? BTI_C : MOV_X9_LR;
	if (insns[0] == BTI_C && insns[1] == MOV_X9_LR)
		return entry + 2 * INSN_SIZE;
	return insns[0] == MOV_X9_LR ? entry + INSN_SIZE : 0;
}

bool profbuf_is_direct_call(unsigned long address, unsigned long ip)
{
	u32 insn;

	address -= INSN_SIZE;
	return read_insns(&insn, address, 1) && IS_BL(insn) &&
	       profbuf_ftrace_ip(address + displacement(insn, 0, 26)) == ip;
}
