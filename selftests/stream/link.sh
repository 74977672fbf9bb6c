#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# link.sh NAME: QEMU runs this for each connection that a guest makes, with that
# connection as its input and output. It leads to the collector in NAME.address.

exec 2>>link.log

# Whole frames, and then ten bytes of the next: no frame is that short.
cut_short() {
	sed -u 30q
	dd bs=1 count=10 status=none
}

if [ "$1" = mute ]; then
	echo ok
	exec cat >/dev/null
fi
read -r _ _ address <"$1.address" || exit
if [ "$1" = cut ] && mkdir was-cut; then
	cut_short | socat - "TCP:$address"
else
	exec socat - "TCP:$address"
fi
