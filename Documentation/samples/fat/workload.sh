#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Works on a FAT32 volume in the ways that users do, failures
# included. It needs BusyBox, and the modules vfat, loop, nls_ascii and nls_cp437.

set -eu

image=/tmp/fat.img
volume=/mnt

# refused COMMAND...
refused() {
	if "$@" 2>/dev/null; then
		echo "workload: '$*' should have failed" >&2
		exit 1
	fi
}

make_files() {
	mkdir -p "docs/old drafts" photos
	for i in $(seq 150); do
		echo "note $i" >"docs/A long name for note $i.txt"
		echo "$i" >"photos/IMG$i.JPG"
	done
	echo "bonjour" >"docs/résumé.txt"
	dd if=/dev/urandom of=/tmp/random bs=64k count=32 status=none
	cp /tmp/random large.bin
}

change_files() {
	mv docs/*"note 1"* "docs/old drafts"
	mv "docs/old drafts" photos/
	mv photos/IMG1.JPG photos/IMG2.JPG
	echo "more" >>photos/IMG2.JPG
	touch -d "2001-02-03 04:05:06" photos/IMG3.JPG
	fatattr +h photos/IMG4.JPG
	cp large.bin cut.bin
	truncate -s 5000 cut.bin
	dd if=/tmp/random of=cut.bin bs=4k seek=100 count=4 conv=fsync status=none
	fallocate -l 200000 reserved.bin
	rm photos/IMG5*
}

provoke_errors() {
	refused rmdir docs
	refused touch "what?"
	refused ln -s large.bin link
	refused dd if=/dev/zero of=filler bs=1M
	rm filler
}

read_files() {
	cmp /tmp/random large.bin
	[ "$(cat "DOCS/a long name for NOTE 42.TXT")" = "note 42" ]
	find . -type f -exec cat {} + >/dev/null
	ls -lR >/dev/null
	df . >/dev/null
}

# exercise MOUNT_OPTIONS FUNCTION...
exercise() {
	mount -t vfat -o "loop,$1" "$image" "$volume"
	shift
	cd "$volume"
	for step; do
		"$step"
	done
	cd /
	umount "$volume"
}

truncate -s 36M "$image"
mkdosfs "$image" >/dev/null
exercise rw make_files change_files provoke_errors
# Mounting again empties the caches, so these reads come from the volume.
exercise ro,shortname=winnt read_files
rm "$image" /tmp/random
