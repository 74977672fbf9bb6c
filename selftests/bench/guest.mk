# SPDX-License-Identifier: GPL-2.0
read-all := $(O)/selftests/bench/read_all
busy-files := $(O)/selftests/bench/files

$(read-all) $(busy-files): $(O)/%: %.c
	$(call step,CC) $(TARGET_CC) $(target-cflags) $(CFLAGS) $(LDFLAGS) -static -o $@ $<

bench-needs-module-calls := target-tool
bench-needs-module-counters := target-tool
bench-needs-module-fat := target-tool
bench-needs-module-pause := target-tool
bench-needs-module-read := target-tool $(read-all)
bench-needs-module-stacks := target-tool $(busy-files)
bench-needs-module-stacks-memory := target-tool $(busy-files)
