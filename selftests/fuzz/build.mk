# SPDX-License-Identifier: GPL-2.0
FUZZERS ?= stream text gcov dump verdict
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang

fuzz-out := $(O)/fuzz
fuzz-sources := $(wildcard selftests/fuzz/*.c)
fuzz-flags := -O1 -gline-tables-only $(sanitizers) -fsanitize=fuzzer

fuzzed-sources := $(lib-sources) selftests/fuzz/host.c
fuzzed-objects := $(fuzzed-sources:%.c=$(fuzz-out)/%.o)
fuzzers := $(FUZZERS:%=$(fuzz-out)/%-fuzzer)

$(fuzz-out)/%.o: %.c | $(generated)/pprof.pb-c.h
	$(call step,CC) $(FUZZ_CC) $(tool-cflags) $(fuzz-flags) \
		$(list-headers) -c -o $@ $<

$(fuzz-out)/fuzzed.a: $(fuzzed-objects) $(generated)/pprof.pb-c.o
	$(call step,AR) $(archive)

$(fuzzers): $(fuzz-out)/%-fuzzer: $(fuzz-out)/selftests/fuzz/%.o $(fuzz-out)/fuzzed.a
	$(call step,LD) $(FUZZ_CC) $(fuzz-flags) -o $@ $^ $(tool-libs)

fuzz:
	$(Q)$(scripts)/install-deps.sh
	+$(Q)$(MAKE) $(parallel) -s $(O)/profbuf $(fuzzers)
	$(Q)selftests/fuzz/run.sh $(fuzz-out) $(FUZZ_SECONDS) $(FUZZERS)

.PHONY: fuzz

-include $(patsubst %.c,$(fuzz-out)/%.d,$(fuzzed-sources) $(fuzz-sources))
