# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# The compiler flags of each kind of instrumentation, for Kbuild, Make and CMake alike.
#
# A feature gets the flags in profbuf-flags-FEATURE[.kernel|.firmware][.gcc|.clang], and
# profbuf-needs-FEATURE is the oldest GCC that has it. CMake parses this file too, so write
# only "=" and "+=" lines, and use make's functions only in those for the kernel.

# The firmware library. Calls to its hooks appear too late for link-time optimisation to see them.
profbuf-flags-library = -std=gnu11 -ffreestanding -ffunction-sections -fdata-sections -fno-lto

# Nor would the link, which then generates the code, add counters or hooks to it.
profbuf-flags-no-lto.firmware = -fno-lto
profbuf-flags-no-lto.firmware.gcc = -specs=$(profbuf-top)/module/firmware/no-lto.specs

# For the link of firmware. -B has the compiler run firmware/link/link.sh as its linker. That drops
# the --defsym, which fails the link if the compiler runs another one and the script lacks profbuf.ld.
profbuf-flags-link = -L$(profbuf-top)/module/firmware -Wl,--build-id
profbuf-flags-bare-link = -Wl,--defsym=profbuf_ld_must_be_included=profbuf_build_id_start
profbuf-flags-edit-scripts = -B$(profbuf-top)/module/firmware/link/
profbuf-flags-edit-scripts.clang = -Wl,-rpath-link=$(profbuf-lld-folder)

# Any build with counters.
profbuf-flags-coverage = -ftest-coverage
profbuf-flags-coverage.gcc = -fprofile-abs-path
# Like the kernel's own gcov, turn off two warnings that counters set off falsely.
profbuf-flags-coverage.kernel = -Wno-frame-larger-than
profbuf-flags-coverage.kernel.gcc = -Wno-maybe-uninitialized
# Otherwise an atomic counter is a call into libgcc, which the kernel does not link.
profbuf-flags-coverage.kernel += $(if $(CONFIG_ARM64),-mno-outline-atomics)

# The counters of profbuf's GCC plugin.
profbuf-flags-plugin-counters = -fno-lto -fplugin=$(profbuf-plugin-file)
profbuf-flags-plugin-counters += -fplugin-arg-profbuf-count=$(profbuf-counter-kind)
profbuf-flags-plugin-counters.kernel = $(if $(filter per-cpu,$(profbuf-counter-kind)),-DPROFBUF_PER_CPU)
profbuf-flags-TABLES_IN_ELF.firmware = -fplugin-arg-profbuf-tables=elf
profbuf-flags-RETAIN.firmware = -fplugin-arg-profbuf-retain

# The compiler's own counters.
profbuf-flags-own-counters = -fprofile-arcs
profbuf-flags-own-counters.kernel.gcc = -fprofile-update=atomic
# Without -fno-tree-loop-im, a loop's counts stay in registers until it ends.
profbuf-flags-own-counters.firmware.gcc = -fprofile-update=prefer-atomic -fno-tree-loop-im
# clang.h names a local symbol in assembler, which link-time optimisation could rename.
profbuf-flags-own-counters.clang = -fprofile-update=atomic -fno-lto

# GCC optimises a little before it places its own counters. A call that it inlines then goes
# uncounted, and a jump that it threads reaches a line without taking any of the line's branches.
profbuf-flags-no-early-opts.gcc = -fno-early-inlining -fno-thread-jumps

# A pointer to each object's table of counters, in a section where the runtime looks.
profbuf-flags-table.kernel.gcc = -fprofile-info-section=.profbuf_objects
profbuf-flags-table.firmware.gcc = -fprofile-info-section=profbuf_objects
profbuf-flags-table.firmware.clang = --include=$(profbuf-top)/module/clang.h
# GCC 11 optimises its own table away. For the kernel, kbuild/anchor.h works around that.
profbuf-flags-gcc11-table.firmware = -fprofile-info-section=profbuf_objects -fno-toplevel-reorder

# GCC warns of what is too complex to cover, which must not stop a build that has -Werror.
profbuf-needs-CONDITIONS = 14 condition coverage
profbuf-flags-CONDITIONS = -fcondition-coverage -Wno-error=coverage-too-many-conditions
profbuf-needs-PATHS = 15 path coverage
profbuf-flags-PATHS = -fpath-coverage -Wno-error=coverage-too-many-paths

# A tail call would be credited to the caller's caller.
profbuf-flags-CALLS.firmware = -pg -fno-optimize-sibling-calls
# A Thumb-1 prologue saves high registers by way of lr, before the -pg hook can read that.
profbuf-flags-thumb1-calls = -ffixed-r8 -ffixed-r9 -ffixed-r10 -ffixed-r11

# For every file: one that the globs leave out has no scopes, but may set the callbacks.
profbuf-flags-callbacks = -DPROFBUF_CALLBACKS
profbuf-flags-scopes = -DPROFBUF_SCOPES
profbuf-flags-scopes.kernel = $(if $(profbuf-has-counters),,-DPROFBUF_NO_COUNTERS)
profbuf-flags-scopes.kernel.clang = -fno-lto

profbuf-flags-TIMING = -DPROFBUF_TIMING
profbuf-flags-TIMING.firmware = -finstrument-functions
# The inline functions of the kernel's headers must get no hooks.
profbuf-flags-TIMING.kernel.clang = -finstrument-functions-after-inlining
profbuf-flags-TIMING.kernel.gcc = -finstrument-functions \
	-finstrument-functions-exclude-file-list=$(srctree)/include/,$(srctree)/arch/$(SRCARCH)/include/

# -fprofile-generate also sets what -fprofile-use needs in order to see the same flow graph.
profbuf-needs-PGO_GENERATE = 11 a profile-guided build
profbuf-flags-PGO_GENERATE = -fprofile-generate
profbuf-flags-values = -fplugin=$(profbuf-plugin-file) -fplugin-arg-profbuf-values -DPROFBUF_VALUES
profbuf-flags-values.kernel = $(if $(profbuf-trains-per-cpu),-fplugin-arg-profbuf-percpu -DPROFBUF_PER_CPU)
profbuf-flags-no-values = -fno-profile-values -DPROFBUF_TRAINING

# Counts that were read while the code ran need the correction. The checksum makes a new
# profile a new command line, so that the object is built again.
profbuf-needs-PGO_USE = 11 a profile-guided build
profbuf-flags-PGO_USE = -fprofile-correction -fprofile-use=$(profbuf-profile-dir)
profbuf-flags-PGO_USE += -DPROFBUF_PROFILE=$(profbuf-profile-checksum)
# For an object with a relative path, GCC looks in that folder for one file. Its name is the
# object's absolute path, less this prefix, with "#" for each slash.
profbuf-flags-relative-object = -fprofile-prefix-path=$(profbuf-profile-prefix)
