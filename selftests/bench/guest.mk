# SPDX-License-Identifier: GPL-2.0
read-all := $(O)/selftests/bench/read_all

$(read-all): selftests/bench/read_all.c
	$(call step,CC) $(TARGET_CC) $(target-cflags) $(CFLAGS) $(LDFLAGS) -static -o $@ $<

bench-needs-module-calls := target-tool
bench-needs-module-counters := target-tool
bench-needs-module-fat := target-tool
bench-needs-module-pause := target-tool
bench-needs-module-read := target-tool $(read-all)
