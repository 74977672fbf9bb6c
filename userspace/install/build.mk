# SPDX-License-Identifier: GPL-2.0
#
# The targets install, uninstall and deb.
#
# An installation's share/profbuf has the layout of the source, so the fragments' relative
# paths hold there too. Its "build" is a link to lib/profbuf, which has the plugins.
PREFIX ?= /usr/local
UNITDIR ?= $(PREFIX)/lib/systemd/system

staged := $(O)/install
prefix = "$(DESTDIR)$(PREFIX)"
unit-dir = "$(DESTDIR)$(UNITDIR)"
units := profbuf-collect.service profbuf-stream.service
uapi-headers := $(notdir $(wildcard include/uapi/*.h))

$(staged)/data_files.o: folder-cflags = -DDATA_DIR_FROM_PROGRAM='"../share/profbuf"'
$(staged)/data_files.o: userspace/cli/data_files.c userspace/cli/cli.h
	$(call step,CC) $(CC) $(tool-cflags) $(compile)

$(staged)/profbuf: $(staged)/data_files.o $(filter-out %/data_files.o,$(cli-sources:%.c=$(O)/%.o)) \
		$(O)/userspace/lib.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(tool-libs)

# A command's manual page is made from its --help, so the two cannot differ.
$(staged)/man1/profbuf.1: Documentation/man/profbuf.1 userspace/install/man.awk $(O)/profbuf
	$(call step,MAN,$(@D)) $(O)/profbuf --help | sed -n 's/^  //p' >$(staged)/commands
	$(Q)while read -r name summary; do $(O)/profbuf $$name --help | \
		awk -f userspace/install/man.awk name=$$name summary="$$summary" \
			>$(@D)/profbuf-$$name.1 || exit; done <$(staged)/commands
	$(Q)sed 's/\([a-z]*\) *\(.*\)/.TP\n.BR profbuf\\-\1 (1)\n\2/' $(staged)/commands | \
		sed '/^\.SH COMMANDS/r /dev/stdin' $< >$@

installed: $(staged)/profbuf $(staged)/man1/profbuf.1

# $(call put,FOLDER,FILE...) and $(call put-tree,FOLDER,PATH...), below the prefix.
put = install -d $(prefix)/$1 && install -m 644 $2 $(prefix)/$1
put-tree = umask 022 && install -d $(prefix)/$1 && tar -c --mode=u=rwX,go=rX $2 | \
	tar -x -p --no-same-owner -C $(prefix)/$1

install: installed
	$(Q)install -D $(staged)/profbuf $(prefix)/bin/profbuf
	$(Q)rm -rf $(prefix)/share/profbuf
	$(Q)$(call put-tree,share/profbuf,Kbuild Kconfig include module userspace/vm userspace/gcc-plugin)
	$(Q)install -m 644 userspace/install/share.mk $(prefix)/share/profbuf/Makefile
	$(Q)$(call put,share/profbuf,userspace/gdb/profbuf-gdb.py)
	$(Q)install -d $(prefix)/lib/profbuf && ln -s ../../lib/profbuf $(prefix)/share/profbuf/build
	$(Q)[ ! -d $(O)/plugins ] || { $(call put-tree,lib/profbuf,-C $(O) plugins); }
	$(Q)$(call put,include/profbuf,include/profbuf/*.h)
	$(Q)$(call put,include/linux,$(uapi-headers:%=include/uapi/%))
	$(Q)$(call put,share/cmake/profbuf,userspace/install/profbuf-config.cmake)
	$(Q)sed 's/@VERSION@/$(VERSION)/' userspace/install/profbuf.pc | \
		install -D -m 644 /dev/stdin $(prefix)/share/pkgconfig/profbuf.pc
	$(Q)$(call put,share/man/man1,$(staged)/man1/*.1)
	$(Q)$(call put,share/man/man4,Documentation/man/profbuf.4)
	$(Q)$(call put-tree,share/doc/profbuf,README.md Documentation/*.md Documentation/*.png)
	$(Q)install -D -m 644 userspace/install/completion.bash $(prefix)/share/bash-completion/completions/profbuf
	$(Q)install -D -m 644 userspace/install/completion.zsh $(prefix)/share/zsh/site-functions/_profbuf
	$(Q)for unit in $(units); do sed 's|@PREFIX@|$(PREFIX)|' userspace/install/$$unit | \
		install -D -m 644 /dev/stdin $(unit-dir)/$$unit || exit; done
	@echo "Installed in $(DESTDIR)$(PREFIX). For profbuf.ko, run 'make install-module'."

uninstall:
	$(Q)rm -rf $(addprefix $(prefix)/,bin/profbuf lib/profbuf include/profbuf \
		$(uapi-headers:%=include/linux/%) $(addprefix share/,profbuf doc/profbuf cmake/profbuf \
		pkgconfig/profbuf.pc man/man1/profbuf.1 man/man1/profbuf-*.1 man/man4/profbuf.4 \
		bash-completion/completions/profbuf zsh/site-functions/_profbuf)) \
		$(addprefix $(unit-dir)/,$(units))

# dpkg builds in its source and writes to the folder above, so it gets a copy.
deb:
	$(Q)$(install-deps) $@
	$(Q)rm -rf $(O)/deb && mkdir -p $(O)/deb/source
	$(Q)cp -R Documentation Kbuild Kconfig LICENSES Makefile README.md debian include module \
		userspace $(O)/deb/source
	$(Q)cd $(O)/deb/source && env -u MAKEFLAGS -u O -u KDIR dpkg-buildpackage --build=binary --no-sign
	$(Q)rm -rf $(O)/deb/source && ls $(O)/deb/*.deb

.PHONY: installed install uninstall deb
