# SPDX-License-Identifier: GPL-2.0
bench-rows := $(sort $(basename $(notdir $(wildcard selftests/bench/rows/*.sh))))
ROWS ?= $(bench-rows)
unknown-rows = $(filter-out $(bench-rows),$(ROWS))

# bench-needs-ROW names the targets that a row needs besides the tool.
bench-needs-extract := $(O)/selftests/bench/objects
bench-needs-lines := $(O)/selftests/bench/copies
include selftests/bench/guest.mk

# Only the table goes to standard output.
bench:
	$(if $(unknown-rows),$(error no row is named $(unknown-rows); ROWS can hold: $(bench-rows)))
	$(Q)$(scripts)/install-deps.sh >&2
	+$(Q)$(MAKE) $(parallel) -s $(O)/profbuf $(foreach row,$(ROWS),$(bench-needs-$(row))) >&2
	$(Q)PROFBUF_BUILD=$(abspath $(O)) KERNELS='$(KERNELS)' MAKEFLAGS= selftests/bench/run.sh $(ROWS)

bench-collect: $(O)/profbuf $(O)/selftests/bench/senders
	$(Q)selftests/bench/collect.sh $(O)

bench-tools := $(addprefix $(O)/selftests/bench/,copies objects senders)

$(bench-tools:=.o): $(O)/%.o: %.c
	$(call step,CC) $(CC) $(tool-cflags) $(compile)

$(bench-tools): %: %.o $(O)/userspace/lib.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(tool-libs)

-include $(bench-tools:=.d)

.PHONY: bench bench-collect
