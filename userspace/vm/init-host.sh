# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The part of the guest's first process that puts the host's files together in /host, under
# an overlay in memory. Only the command moves there. init.sh stays in the initramfs, so
# that it can save the results whatever the command does to its own files.
# shellcheck disable=SC2034,SC2154 # /etc/settings sets folder and output, and init.sh uses the rest

# Run in a mount namespace of its own. A plain chroot would forbid user namespaces.
enter_host_files='cd /host && mount -o move . / && exec chroot . /bin/sh /run/profbuf/command'

# Seen from a user namespace, root's files belong to "nobody". A set-user-ID program such
# as mount would become that user, so the bit is ignored.
mount_overlay() {
	mkdir -p /host /layers
	mount -t tmpfs tmpfs /layers
	mkdir /layers/lower /layers/upper /layers/work /layers/folder
	mount -t virtiofs -o ro host /layers/lower
	mount -t overlay -o nosuid,lowerdir=/layers/lower,upperdir=/layers/upper,workdir=/layers/work overlay /host
}

# The working folder is set aside meanwhile, because it may be below /run or /dev/shm.
mount_kernel_file_systems() {
	mount -o bind "/host$folder" /layers/folder
	mkdir -p /dev/pts /dev/shm
	mount -t devpts devpts /dev/pts || true
	mount -t tmpfs tmpfs /dev/shm
	mount -o rbind /dev /host/dev
	mount -o rbind /proc /host/proc
	mount -o rbind /sys /host/sys
	mount -t tmpfs -o mode=755 tmpfs /host/run
	mkdir -m 1777 /host/run/lock
	case $folder in
	/run/* | /dev/*) mkdir -p "/host$folder" && mount -o move /layers/folder "/host$folder" ;;
	esac
}

# replace FILE PATH: moves a file or folder of the initramfs to that path among the host's files
replace() {
	rm -rf "/host$2"
	mv "$1" "/host$2"
}

add_programs() {
	replace /extra/profbuf /run/profbuf
	mv /etc/command /host/run/profbuf/
	cp /bin/busybox /host/run/profbuf/busybox/
	chroot /host /run/profbuf/busybox/busybox --install -s /run/profbuf/busybox
	ln -sf /run/profbuf/bin/profbuf /host/bin/profbuf
	if [ -e /extra/timeout ]; then
		cp -L /host/usr/bin/timeout /host/run/profbuf/timeout
		replace /extra/timeout /usr/bin/timeout
	fi
}

# The kernel looks for modprobe and for firmware in the initramfs.
add_modules() {
	local release

	release=$(uname -r)
	mkdir -p /sbin /host/lib/modules "/host/lib/modules/$release"
	cp /lib/modules/*.ko /host/lib/modules/
	mount -t tmpfs -o mode=755 tmpfs "/host/lib/modules/$release"
	mv /extra/modules/* "/host/lib/modules/$release/"
	replace /extra/modprobe.d /etc/modprobe.d
	mv /extra/modprobe /sbin/
	ln -s /host/lib/firmware /lib/firmware
}

# results_at NAME: makes the results appear under that name in the working folder
results_at() {
	[ -d "/host$folder/$1" ] && [ ! -L "/host$folder/$1" ] || rm -f "/host$folder/$1"
	mkdir -p "/host$folder/$1"
	mount -o bind /work/out "/host$folder/$1"
}

add_files() {
	local file

	for file in /work/* /work/.[!.]* /work/..?*; do
		[ "$file" = /work/out ] || [ ! -e "$file" ] || replace "$file" "$folder/${file##*/}"
	done
	[ -e /host/work ] || [ -L /host/work ] || ln -s "$folder" /host/work

	mv /work/out /work/given
	mkdir /work/out
	mount -t virtiofs out /work/out
	cp -R /work/given/. /work/out/
	results_at out
	[ ! "$output" ] || results_at "$output"
}

# A shell that is started afresh stops at the first error, even if its caller is in a condition.
mount_host_files() {
	hostname localhost
	sh -ec '. /etc/settings; . /etc/init-host.sh
		mount_overlay; mount_kernel_file_systems; add_programs; add_modules; add_files'
}
