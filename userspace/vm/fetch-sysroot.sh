#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-sysroot.sh MACHINE: prints a folder in the cache that holds, for arm64 or i386,
# BusyBox, the libraries of "make target-tool", and tmux for the tests of "profbuf top".
# The C library is the cross compiler's own.

# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/debian.sh"

packages=(busybox-static libevent-dev libjansson-dev libncurses-dev libnl-3-dev libnl-genl-3-dev
	libssl-dev zlib1g-dev tmux libzstd-dev libtinfo6 libutempter0)

# It leaves a file for each package, so that the folder is filled again if the list grows.
make_sysroot() {
	use_suite host "$machine"
	# The names of tmux's other libraries differ between releases.
	# shellcheck disable=SC2046 # they are words
	unpack . "${packages[@]}" $(dependencies tmux '^lib(event|jemalloc|systemd)')
	[ -d bin ] || ln -s usr/bin bin
	mkdir packages
	touch "${packages[@]/#/packages/}"
}

choose_machine "${1-}" || die "usage: ${0##*/} arm64 | i386"
provide "sysroots/$machine" make_sysroot bin/busybox "${packages[@]/#/packages/}"
