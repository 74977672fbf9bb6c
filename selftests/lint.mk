# SPDX-License-Identifier: GPL-2.0
# The slow checks leave a stamp for each file, and run again only when it changes.

lint-out := $(O)/lint
lint-files := $(shell find Documentation include module selftests userspace -type f)

c-files := $(filter %.c %.cc %.h,$(lint-files))
headers := $(filter %.h,$(c-files))
shell-files := $(filter %.sh %.bash,$(lint-files)) .ci/run
checkpatch-files := $(filter module/% include/uapi/% selftests/bench/modules/% selftests/modules/% \
	Documentation/samples/driver/%,$(c-files))
tidy-files := $(sort $(tool-sources) $(hosted-sources)) $(unit-sources) $(kernel-test-sources)
tidy-files += $(fuzz-sources)
tidy-files += $(addprefix selftests/bench/,copies.c objects.c senders.c programs/calls.c programs/codec.c programs/threads.c)
tidy-files += selftests/bench/files.c selftests/bench/read_all.c $(wildcard selftests/programs/timers/*.c)
tidy-files += $(wildcard selftests/programs/*.c selftests/programs/core/*.c)
tidy-files += $(wildcard selftests/programs/kinds/*.c selftests/programs/values/*.c)
tidy-files += $(wildcard selftests/programs/marks/*.c)
tidy-files += selftests/programs/export/timed.c $(debug-sources)

# Firmware is analysed as its own machine's code.
riscv-files := $(filter module/ports/riscv/%.c %/firmware/os/virt.c %/load/harts.c,$(c-files))
cortex-m-files := $(filter-out $(riscv-files),$(filter %.c,$(filter module/ports/cortex-m/% \
	module/firmware/freertos/% module/core/packed_samples.c module/core/sample_rate.c \
	Documentation/samples/firmware/% Documentation/samples/bare-metal/% selftests/firmware/% \
	%/programs/cortex-m.c,$(c-files))))
cortex-ar-files := $(filter module/ports/cortex-ar/%.c,$(c-files)) module/core/bare_atomic.c
aarch64-files := $(filter module/ports/aarch64/%.c,$(c-files))
tidy-files += $(riscv-files) $(cortex-m-files) $(cortex-ar-files) $(aarch64-files)
tidy-cflags = $(unit-cflags)
bare-cflags := -ffreestanding -Wall -Wextra -Iinclude -Imodule/core -IDocumentation/samples/firmware
$(riscv-files:%=$(lint-out)/%.tidy): tidy-cflags = \
	--target=riscv32-none-elf $(bare-cflags) -Imodule/ports/riscv
$(cortex-m-files:%=$(lint-out)/%.tidy): tidy-cflags = \
	--target=thumbv7m-none-eabi $(bare-cflags) -Imodule/ports/cortex-m
$(lint-out)/module/firmware/freertos/freertos.c.tidy: bare-cflags += \
	-Iselftests/firmware/freertos -DPROFBUF_CALLBACKS -DPROFBUF_WITH_TIMING
$(cortex-ar-files:%=$(lint-out)/%.tidy): tidy-cflags = \
	--target=armv7a-none-eabi $(bare-cflags) -Imodule/ports/cortex-ar
$(aarch64-files:%=$(lint-out)/%.tidy): tidy-cflags = \
	--target=aarch64-none-elf $(bare-cflags) -Imodule/ports/aarch64
$(lint-out)/module/core/semihosting.c.tidy: tidy-cflags = \
	--target=riscv64-none-elf $(bare-cflags) -Imodule/ports/riscv
$(lint-out)/selftests/bench/programs/codec.c.tidy: tidy-cflags = \
	$(unit-cflags) -isystem "$$($(fetch-source))/include"

lint:
	$(Q)$(scripts)/install-deps.sh lint
	+$(Q)$(MAKE) $(parallel) --keep-going lint-checks

lint-checks: lint-format lint-layers lint-plugin $(KERNELS:%=lint-kernel-%) $(shell-files:%=$(lint-out)/%.shellcheck) \
	$(checkpatch-files:%=$(lint-out)/%.checkpatch) $(tidy-files:%=$(lint-out)/%.tidy)

format:
	$(Q)clang-format -i $(c-files)

lint-format:
	$(call step,FORMAT,$(words $(c-files)) files) clang-format --dry-run -Werror $(c-files)

lint-layers:
	$(call step,LAYERS,includes) $(scripts)/check-layers.sh

lint-plugin: $(patsubst %,$(lint-out)/%.warnings,$(filter userspace/gcc-plugin/%.cc,$(c-files)))

plugin-cxxflags = -std=gnu++14 -fno-rtti -Wall -Wextra -isystem $(shell $(CC) -print-file-name=plugin)/include

$(lint-out)/%.warnings: % userspace/gcc-plugin/plugin.h
	$(call step,CXX,$<) $(CXX) $(plugin-cxxflags) -Werror -fsyntax-only $< && touch $@

$(lint-out)/%.shellcheck: % $(filter-out selftests/guest/% selftests/host/%,$(shell-files))
	$(call step,SHELL,$<) shellcheck $< && touch $@

# Its macro declares a symbol and exports it.
$(lint-out)/module/linux/exports.c.checkpatch: checkpatch-flags = \
	--ignore EXPORT_SYMBOL,COMPLEX_MACRO,MULTISTATEMENT_MACRO_USE_DO_WHILE,MACRO_ARG_UNUSED

# The script that runs the probes reads one macro's argument from the source.
$(lint-out)/module/linux/compat/probes.c.checkpatch: checkpatch-flags = --ignore MACRO_ARG_UNUSED

# Segger's library may or may not be linked.
$(lint-out)/module/core/rtt.c.checkpatch: checkpatch-flags = --ignore WEAK_DECLARATION

# These read device registers, and stand in for READ_ONCE().
$(lint-out)/module/firmware/freertos/freertos.c.checkpatch \
$(lint-out)/module/ports/cortex-m/profbuf_port.h.checkpatch \
$(lint-out)/module/ports/cortex-m/itm.c.checkpatch \
$(lint-out)/module/core/port.h.checkpatch: checkpatch-flags = --ignore VOLATILE

$(lint-out)/%.checkpatch: % .checkpatch.conf
	$(call step,PATCH,$<) source=$$($(fetch-source)) && \
		"$$source/scripts/checkpatch.pl" $(checkpatch-flags) --file $< && touch $@

# How far the analyser follows each function's paths. Its default, 225000, takes many minutes.
TIDY_NODES ?= 20000
tidy-options = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

$(lint-out)/%.tidy: % $(headers) $(harness) $(filter %.clang-tidy,$(lint-files)) .clang-tidy
	$(call step,TIDY,$<) clang-tidy --quiet $< -- $(tidy-cflags) $(tidy-options) && touch $@

$(lint-out)/userspace/lib/write/pprof.c.tidy: $(generated)/pprof.pb-c.h

$(KERNELS:%=lint-kernel-%): lint-kernel-%:
	+$(Q)$(call with-kernel,$*,lint-kernel)

lint-kernel:
	$(call kbuild,$(lint-out)/$(release),$(module-sources),W=1 KCFLAGS=-Werror C=1 CF=-Wsparse-error)

.PHONY: lint lint-checks format lint-format lint-layers lint-plugin lint-kernel $(KERNELS:%=lint-kernel-%)
