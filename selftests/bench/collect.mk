# SPDX-License-Identifier: GPL-2.0
senders := $(O)/selftests/bench/senders

$(senders).o: selftests/bench/senders.c
	$(call step,CC) $(CC) $(tool-cflags) $(compile)

$(senders): $(senders).o $(O)/userspace/lib.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(tool-libs)

bench-collect: $(O)/profbuf $(senders)
	$(Q)selftests/bench/collect.sh $(O)

.PHONY: bench-collect

-include $(senders).d
