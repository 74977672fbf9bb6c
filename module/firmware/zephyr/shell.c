// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The shell command "profbuf". Its output goes to the shell that ran it, which may be on
 * another UART than the console, or on RTT or Telnet.
 */
#include "glue.h"

#include <profbuf/format.h>
#include <zephyr/shell/shell.h>
#ifdef SHELL_SHARES_CONSOLE
#include <zephyr/shell/shell_uart.h>
#endif

static long write_shell(void *shell, const void *line, size_t size)
{
	shell_fprintf(shell, SHELL_NORMAL, "%.*s", (int)size, (const char *)line);
	return size;
}

static int export(const struct shell *shell, const char *label)
{
	struct profbuf_sink sink = { write_shell, (void *)shell, PROFBUF_TEXT };
	int result;

#ifdef SHELL_SHARES_CONSOLE
	/* The shell's own lock does not keep printk() out of a line. */
	if (shell == shell_backend_uart_get_ptr())
		sink = profbuf_zephyr_console;
#endif
	result = profbuf_zephyr_export(&sink, label);
	if (!result)
		return 0;
	if (result == PROFBUF_ERR_BUSY) {
		shell_error(shell, "profbuf: the application is exporting; try again later");
		return -EBUSY;
	}
	shell_error(shell, "profbuf: a label has at most %d bytes", PROFBUF_MAX_LABEL);
	return -EINVAL;
}

static int run_dump(const struct shell *shell, size_t argc, char **argv)
{
	return export(shell, NULL);
}

static int run_mark(const struct shell *shell, size_t argc, char **argv)
{
	return export(shell, argc > 1 ? argv[1] : "");
}

SHELL_STATIC_SUBCMD_SET_CREATE(
	subcommands, SHELL_CMD_ARG(dump, NULL, "Send the counts since the boot", run_dump, 1, 0),
	SHELL_CMD_ARG(mark, NULL, "[LABEL] Close the open interval, and send it", run_mark, 1, 1),
	SHELL_SUBCMD_SET_END);
SHELL_CMD_REGISTER(profbuf, &subcommands, "Send coverage and profiles", NULL);
