// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes x86 code, 64-bit or 32-bit. It finds the length of any instruction, but the meaning of
 * only branches, and of the moves that put a function's address in a register.
 */
#include "compat/insn.h"

#define LONG_MODE IS_ENABLED(CONFIG_X86_64)

#define CALL_OPCODE 0xe8
#define CALL_SIZE 5
#define MAX_PREFIXES 14

/* Call-depth accounting and endbr, which can come before ftrace's call. */
#define MAX_PREAMBLE 14

#define REX_W 8
#define REX_R 4
#define REX_X 2
#define REX_B 1

#define REG_SP 4
#define REG_BP 5
#define NO_REG (-1)

/*
 * What follows each opcode, sixteen to a row. The second half is for those after 0x0f.
 *
 *	.  nothing		m  ModRM		p  it is a prefix
 *	b  8 bits		B  ModRM and 8 bits	w  16 bits
 *	z  16 or 32 bits	Z  ModRM and the same	v  16, 32 or 64 bits
 *	o  an address		e  24 bits		f  a far pointer
 *	t  ModRM, and for "test" an immediate
 */
static const char operands[32][17] = {
	"mmmmbz..mmmmbz..", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.", "mmmmbzp.mmmmbzp.",
	"................", "................", "..mmppppzZbB....", "bbbbbbbbbbbbbbbb",
	"BZBBmmmmmmmmmmmm", "..........f.....", "oooo....bz......", "bbbbbbbbvvvvvvvv",
	"BBw.mmBZe.w..b..", "mmmmbb..mmmmmmmm", "bbbbbbbbzzfb....", "p.pp..tt......mm",

	"mmmm.........m.B", "mmmmmmmmmmmmmmmm", "mmmm....mmmmmmmm", "........m.B.....",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mm..mmmm",
	"zzzzzzzzzzzzzzzz", "mmmmmmmmmmmmmmmm", "...mBm.....mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

/* An opcode that follows 0x0f has this added. */
#define ESCAPED 0x100
#define MAP_0F38 (ESCAPED | 0x38)
#define MAP_0F3A (ESCAPED | 0x3a)

struct instruction {
	/* An index into operands[]. */
	unsigned int opcode;
	u8 rex;
	/* It has the operand-size prefix. */
	bool narrow;
	/* ModRM's operands. @rm is NO_REG for one in memory. */
	int reg;
	int rm;
	/* If that memory is a field of a structure, its offset. */
	int field;
	/* If that memory is relative to the next instruction, by how much; otherwise 0. */
	long relative;
	/* It is 0 unless it has 8 or 32 bits, or a word's. */
	long immediate;
};

static char operands_of(unsigned int opcode)
{
	return operands[opcode / 16][opcode % 16];
}

static long read_signed(const u8 *bytes, size_t size)
{
	long word;
	s32 half;

	if (size == sizeof(half)) {
		memcpy(&half, bytes, sizeof(half));
		return half;
	}
	if (size == sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		return word;
	}
	return size == 1 ? (s8)bytes[0] : 0;
}

static const u8 *read_opcode(struct instruction *insn, const u8 *at)
{
	for (int i = 0; i < MAX_PREFIXES && operands_of(*at) == 'p'; i++)
		insn->narrow |= *at++ == 0x66;
	if (LONG_MODE && (*at & 0xf0) == 0x40)
		insn->rex = *at++;

	insn->opcode = *at++;
	if (insn->opcode == 0x0f) {
		insn->opcode = ESCAPED | *at++;
		return at + (insn->opcode == MAP_0F38 || insn->opcode == MAP_0F3A);
	}
	/* VEX and EVEX name their map of opcodes. In 32-bit code they share these bytes. */
	if ((insn->opcode == 0xc4 || insn->opcode == 0xc5 || insn->opcode == 0x62) &&
	    (LONG_MODE || *at >= 0xc0)) {
		unsigned int map = insn->opcode == 0xc5 ? 1 : *at & 7;

		at += insn->opcode == 0xc5 ? 1 : insn->opcode == 0xc4 ? 2 : 3;
		insn->opcode = map == 1 ? ESCAPED | *at : map == 3 ? MAP_0F3A : MAP_0F38;
		at++;
	}
	return at;
}

static const u8 *read_modrm(struct instruction *insn, const u8 *at)
{
	unsigned int mod = *at >> 6, base = *at & 7;
	size_t size = mod == 2 ? 4 : mod;
	bool sib = base == REG_SP, indexed = false;

	insn->reg = (*at++ >> 3 & 7) | (insn->rex & REX_R ? 8 : 0);
	if (mod == 3) {
		insn->rm = base | (insn->rex & REX_B ? 8 : 0);
		return at;
	}
	if (sib) {
		indexed = (*at >> 3 & 7) != REG_SP || insn->rex & REX_X;
		base = *at++ & 7;
	}
	if (!mod && base == REG_BP) {
		if (LONG_MODE && !sib)
			insn->relative = read_signed(at, 4);
		return at + 4;
	}
	base |= insn->rex & REX_B ? 8 : 0;
	if (!indexed && base != REG_SP && !(base == REG_BP && IS_ENABLED(CONFIG_FRAME_POINTER)))
		insn->field = read_signed(at, size);
	return at + size;
}

static size_t immediate_size(const struct instruction *insn)
{
	size_t full = insn->narrow && !(insn->rex & REX_W) ? 2 : 4;

	switch (operands_of(insn->opcode)) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'z':
	case 'Z':
		return full;
	case 'v':
		return insn->rex & REX_W ? 8 : full;
	case 'o':
		return sizeof(long);
	case 'f':
		return LONG_MODE ? 0 : full + 2;
	case 't':
		return (insn->reg & 7) > 1 ? 0 : insn->opcode & 1 ? full : 1;
	}
	return 0;
}

static size_t read_instruction(struct instruction *insn, const u8 *bytes)
{
	const u8 *at;
	size_t size;
	char kind;

	*insn = (struct instruction){ .rm = NO_REG, .field = PROFBUF_NO_FIELD };
	at = read_opcode(insn, bytes);
	kind = operands_of(insn->opcode);
	if (kind == 'm' || kind == 'B' || kind == 'Z' || kind == 't')
		at = read_modrm(insn, at);
	size = immediate_size(insn);
	insn->immediate = read_signed(at, size);
	return at + size - bytes;
}

void profbuf_decode(struct profbuf_decoder *code, const u8 *bytes)
{
	struct instruction insn;
	int field;

	code->next += read_instruction(&insn, bytes);
	code->target = code->next + insn.immediate;
	field = insn.rm == NO_REG ? insn.field : code->fields[insn.rm];

	switch (insn.opcode) {
	case CALL_OPCODE:
		code->flow = PROFBUF_FLOW_CALL;
		break;
	case 0x70 ... 0x7f:
	case 0x180 ... 0x18f:
		code->conditional = true;
		fallthrough;
	case 0xe9:
	case 0xeb:
		code->flow = PROFBUF_FLOW_JUMP;
		break;
	case 0xc2:
	case 0xc3:
		code->flow = PROFBUF_FLOW_RETURN;
		break;
	case 0xff:
		if (insn.reg == 2 || insn.reg == 4)
			code->flow = insn.reg == 2 ? PROFBUF_FLOW_INDIRECT_CALL :
						     PROFBUF_FLOW_INDIRECT_JUMP;
		code->field = field;
		break;
	case 0x8b: /* mov to a register */
		code->fields[insn.reg] = field;
		break;
	case 0x89: /* mov from one */
		if (insn.rm != NO_REG)
			code->fields[insn.rm] = code->fields[insn.reg];
		break;
	case 0x8d: /* lea */
		code->constant = insn.relative ? code->next + insn.relative : 0;
		fallthrough;
	case 0x140 ... 0x14f: /* cmov */
		code->fields[insn.reg] = PROFBUF_NO_FIELD;
		break;
	case 0x58 ... 0x5f: /* pop */
	case 0xb8 ... 0xbf: /* mov of a constant */
		code->fields[(insn.opcode & 7) | (insn.rex & REX_B ? 8 : 0)] = PROFBUF_NO_FIELD;
		fallthrough;
	case 0x68: /* push of a constant */
	case 0xc7:
		code->constant = insn.immediate;
		if (insn.rm != NO_REG)
			code->fields[insn.rm] = PROFBUF_NO_FIELD;
		break;
	}
}

/* A retpoline's name ends in its register. The first of an array can go by the array's name. */
static int thunk_register(const char *name)
{
	static const char endings[] = "axcxdxbxspbpsidir8r9101112131415";

	for (int reg = 1; reg < 16; reg++) {
		if (!strncmp(name + strlen(name) - 2, endings + 2 * reg, 2))
			return reg;
	}
	return 0;
}

/* The thunks that the kernel allocates against Indirect Target Selection have no names. */
static int nameless_thunk_register(unsigned long address)
{
	u8 bytes[PROFBUF_MAX_INSN] = {};
	struct instruction insn;

	if (copy_from_kernel_nofault(bytes, (void *)address, 3))
		return NO_REG;
	read_instruction(&insn, bytes);
	return insn.opcode == 0xff && insn.reg == 4 ? insn.rm : NO_REG;
}

/* kallsyms gives any one of the names at an address, such as __pi___x86_return_thunk. */
void profbuf_skip_thunk(struct profbuf_decoder *code)
{
	struct profbuf_range range;
	const char *name = profbuf_nearest_symbol(code->target, &range);
	int reg = NO_REG;

	if (!name) {
		reg = nameless_thunk_register(code->target);
		if (reg == NO_REG)
			return;
	} else if (strstr(name, "return_thunk") || strstarts(name, "__x86_return")) {
		code->flow = PROFBUF_FLOW_RETURN;
		return;
	} else if (strstr(name, "__x86_indirect") || strstarts(name, "__indirect_thunk")) {
		reg = thunk_register(name);
	} else if (!strstarts(name, "__SCT__") && !strstarts(name, "__static_call_text")) {
		return; /* A static call's trampoline can be aimed elsewhere, as a pointer can. */
	}
	code->field = reg == NO_REG ? PROFBUF_NO_FIELD : code->fields[reg];
	code->flow = code->flow == PROFBUF_FLOW_CALL ? PROFBUF_FLOW_INDIRECT_CALL :
						       PROFBUF_FLOW_INDIRECT_JUMP;
}

unsigned long profbuf_ftrace_ip(unsigned long entry)
{
	u8 bytes[MAX_PREAMBLE + PROFBUF_MAX_INSN] = {};
	struct instruction insn;
	size_t at = 0, size;

	if (copy_from_kernel_nofault(bytes, (void *)entry, 16 + CALL_SIZE))
		return 0;
	/* With call-depth tracking, a call lands in the padding, on "sarq $5, %gs:depth". */
	if (!memcmp(bytes, "\x65\x48\xc1", 3))
		at = read_instruction(&insn, bytes);
	size = read_instruction(&insn, bytes + at);
	/* endbr, or the nop that seals it */
	if (size == 4 && (insn.opcode | 1) == (ESCAPED | 0x1f)) {
		at += size;
		size = read_instruction(&insn, bytes + at);
	}
	/* A call, or one of the nops that ftrace leaves in its place. */
	if (size == CALL_SIZE && (insn.opcode == CALL_OPCODE || insn.opcode == (ESCAPED | 0x1f) ||
				  insn.opcode == 0x90 || (!LONG_MODE && insn.opcode == 0x8d)))
		return entry + at;
	return 0;
}

bool profbuf_is_direct_call(unsigned long address, unsigned long ip)
{
	unsigned long target;
	u8 call[CALL_SIZE];

	if (copy_from_kernel_nofault(call, (void *)address - CALL_SIZE, CALL_SIZE) ||
	    call[0] != CALL_OPCODE)
		return false;
	target = address + read_signed(call + 1, 4);
	return target == ip || (ip - target <= MAX_PREAMBLE && profbuf_ftrace_ip(target) == ip);
}
