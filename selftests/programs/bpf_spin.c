// SPDX-License-Identifier: GPL-2.0
/*
 * Spends time in a BPF program, and then in "COMMAND ARG..." while the program is still loaded.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LENGTH 4000

int main(int argc, char **argv)
{
	static struct bpf_insn code[LENGTH] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K } };
	static union bpf_attr load, run;
	static char packet[64];
	int program;

	for (int i = 1; i < LENGTH - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_ADD, .imm = 1 };
	code[LENGTH - 1].code = BPF_JMP | BPF_EXIT;

	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insns = (uintptr_t)code;
	load.insn_cnt = LENGTH;
	load.license = (uintptr_t)(const char *)"GPL";
	program = (int)syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	if (program < 0 || argc < 2 || fcntl(program, F_SETFD, 0))
		err(1, "cannot load the program");

	run.test.prog_fd = program;
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = 2000;
	if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)))
		err(1, "cannot run the program");
	execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
