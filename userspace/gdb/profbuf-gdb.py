# SPDX-License-Identifier: GPL-2.0
"""The GDB command profbuf-dump, which makes a capture from a firmware's memory.

This file only reads memory. "profbuf merge" says which ranges to read, and understands them.
"""

import os
import subprocess
import tempfile
from typing import List

import gdb

# The tool's exit status for a result that lacks something.
PARTIAL = 3


def merge(arguments: List[str]) -> "subprocess.CompletedProcess[str]":
    try:
        result = subprocess.run(["profbuf", "merge", *arguments], stdin=subprocess.DEVNULL,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                encoding="utf-8", errors="replace", check=False)
    except OSError as error:
        raise gdb.GdbError(f"cannot run profbuf, which must be in PATH: {error.strerror}")
    if result.returncode not in (0, PARTIAL):
        raise gdb.GdbError(result.stderr.rstrip() or "profbuf merge failed")
    return result


def read_memory(address: int, size: int) -> bytes:
    # With this setting, GDB would take the build id from the ELF file and not from the target.
    trusted = gdb.parameter("trust-readonly-sections")
    gdb.execute("set trust-readonly-sections off")
    try:
        return bytes(gdb.selected_inferior().read_memory(address, size))
    except gdb.error as error:
        raise gdb.GdbError(f"cannot read {size} bytes at {address:#x}: {error}")
    finally:
        gdb.execute(f"set trust-readonly-sections {'on' if trusted else 'off'}")


def dump(output: str, elf: str) -> None:
    arguments = [f"--elf={elf}"]
    total = 0

    with tempfile.TemporaryDirectory(prefix="profbuf-") as folder:
        # What has been read may point to more, so ask until nothing is missing.
        while True:
            missing = merge([*arguments, "--missing"]).stdout.splitlines()
            if not missing:
                break
            for line in missing:
                address, size = (int(number, 0) for number in line.split())
                path = os.path.join(folder, f"{address:x}")
                with open(path, "wb") as file:
                    total += file.write(read_memory(address, size))
                arguments.append(f"--memory={path}@{address:#x}")
        result = merge([*arguments, f"--output={output}"])

    # The notes are about the temporary files, which the user never sees.
    gdb.write("".join(line for line in result.stderr.splitlines(keepends=True)
                      if folder not in line), gdb.STDERR)
    if result.returncode == PARTIAL:
        raise gdb.GdbError(f"profbuf: wrote {output}, but it is partial")
    gdb.write(f"profbuf: read {total} bytes of memory, and wrote {output}\n")


def halt_and_dump(output: str, elf: str) -> None:
    """GDB hears of the halt only after the command has returned, so the rest is done then."""

    def finish(resume: bool) -> None:
        try:
            dump(output, elf)
        except gdb.GdbError as error:
            gdb.write(f"{error}\n", gdb.STDERR)
        finally:
            if resume:
                gdb.execute("continue &")

    def on_stop(event: "gdb.StopEvent") -> None:
        gdb.events.stop.disconnect(on_stop)
        # A breakpoint may have come first, and then the user wants the target to stay there.
        resume = not isinstance(event, gdb.BreakpointEvent)
        gdb.post_event(lambda: finish(resume))

    gdb.execute("interrupt")
    gdb.events.stop.connect(on_stop)


class DumpCommand(gdb.Command):
    """Save the target's coverage, calls and samples as a profbuf capture.
Usage: profbuf-dump FILE [ELF]

ELF is the firmware's file, and by default the one that GDB has loaded. It must
be the build that the target runs. Nothing is written to the target, and no code
is run on it. A target that is running in the background is halted while it is
read, except in non-stop mode, and then goes on."""

    def __init__(self) -> None:
        super().__init__("profbuf-dump", gdb.COMMAND_DATA, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        paths = [os.path.expanduser(word) for word in gdb.string_to_argv(argument)]
        if len(paths) not in (1, 2):
            raise gdb.GdbError("usage: profbuf-dump FILE [ELF]")
        elf = paths[1] if len(paths) == 2 else gdb.current_progspace().filename
        if not elf:
            raise gdb.GdbError("GDB has no ELF file; load it with 'file', or name it after FILE")
        # With no target, GDB would read the ELF file's own contents.
        thread = gdb.selected_thread()
        if thread is None:
            raise gdb.GdbError("there is no target; connect with 'target extended-remote' first")

        output = os.path.abspath(paths[0])
        if thread.is_running() and not gdb.parameter("non-stop"):
            halt_and_dump(output, elf)
        else:
            dump(output, elf)


DumpCommand()
