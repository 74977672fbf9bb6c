#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The guest's first process. The host supplies the lists of modules, the command and
# the settings, all in /etc. Output, results and verdict each leave by a virtio port
# of their own, so that the console holds only the kernel's log.
# shellcheck disable=SC2154 # /etc/settings sets folder, keep, unload and terminal

/bin/busybox --install -s /bin
export PATH=/bin HOME=/work
# shellcheck source=/dev/null
. /etc/settings
# shellcheck source=userspace/vm/init-host.sh
[ ! "$folder" ] || . /etc/init-host.sh

mount_file_systems() {
	mount -t proc proc /proc
	mount -t sysfs sysfs /sys
	mount -t devtmpfs devtmpfs /dev
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
	# A kernel may be built without these.
	mount -t debugfs debugfs /sys/kernel/debug 2>/dev/null
	mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null
}

# load_modules LIST: each line is a name and its parameters. This also passes on
# MODULE.PARAM=VALUE from the kernel's command line, as modprobe does.
load_modules() {
	local list="$1" name parameters word words

	read -r words </proc/cmdline
	while read -r name parameters; do
		# An earlier module may have asked the kernel to load this one.
		[ ! -e "/sys/module/$name/initstate" ] || continue
		set --
		for word in $words; do
			case $word in "$name".*) set -- "$@" "${word#*.}" ;; esac
		done
		insmod "/lib/modules/$name.ko" "$@" ${parameters:+"$parameters"} || return
	done <"$list"
}

# port NAME: the driver learns of its ports some time after it has loaded.
port() {
	local file

	until file=$(grep -slx "$1" /sys/class/virtio-ports/*/name); do
		usleep 10000
	done
	file=${file%/name}
	echo "/dev/${file##*/}"
}

# A port can be open only once, and a pipe lets the command open /dev/stdout again.
relay() {
	mkfifo "/run/$1"
	cat "/run/$1" >"$(port "$1")" &
	relays="$relays $!"
	echo "$relays" >/run/relays
}

# for_other_processes COMMAND...: adds the id of each process that is not part of this script
for_other_processes() {
	local pid

	for pid in /proc/[0-9]*; do
		case " 1 $watcher $relays " in
		*" ${pid#/proc/} "*) ;;
		*) "$@" "${pid#/proc/}" 2>/dev/null ;;
		esac
	done
}

log_stacks() {
	local size task name line

	read -r size _ <"/proc/$1/statm"
	[ "$size" != 0 ] || return 0 # one of the kernel's own threads
	for task in "/proc/$1"/task/*; do
		read -r name <"$task/comm"
		echo "init: task ${task##*/} ($name):" >/dev/kmsg
		while read -r line; do
			echo "init:   ${line#* }" >/dev/kmsg
		done <"$task/stack"
	done
}

# finish VERDICT: sends the results, and then a status or a word that says why there is none
finish() {
	if [ "$keep" ]; then
		mkdir -p /work/out || return
		if [ -c /dev/profbuf ]; then
			cat /dev/profbuf >/run/capture.pbuf && mv /run/capture.pbuf /work/out/ || return
		fi
		# With the host's files, /work/out is on the host already.
		[ "$folder" ] || tar -c -C /work/out . >"$(port results)" || return
	fi
	echo "$1" >&3
}

# The host writes a line to the verdict's port when the time is up.
watch_for_timeout() {
	read -r watcher _ </proc/self/stat
	until read -r _ <&3; do
		usleep 100000
	done
	: >/run/stopping
	[ ! -e /run/relays ] || read -r relays </run/relays
	echo 'init: the time is up' >/dev/kmsg
	for_other_processes log_stacks
	echo w >/proc/sysrq-trigger # the tasks that are blocked, with the kernel's own
	echo l >/proc/sysrq-trigger # what each CPU is running
	for_other_processes kill -STOP
	finish stopped
}

# Once the watcher has begun to save the results, this process must stay out of its way.
yield_to_watcher() {
	while [ -e /run/stopping ]; do
		sleep 1
	done
}

# A module cannot be unloaded while a file system of its type is mounted.
unmount_since() {
	local path

	tail -n "+$(($1 + 1))" /proc/mounts | tac | while read -r _ path _; do
		umount "$(printf %b "$path")"
	done
}

# unload_module NAME: after the modules that use it. Killed processes may take a moment to let go.
unload_module() {
	local holder

	[ -e "/sys/module/$1/initstate" ] || return 0
	! grep -q "^$1 " /etc/base-modules || return 0
	for holder in "/sys/module/$1"/holders/*; do
		unload_module "${holder##*/}"
	done
	for _ in 1 2 3 4 5; do
		! rmmod "$1" 2>/dev/null || return 0
		usleep 200000
	done
	echo "init: cannot unload $1" >/dev/kmsg
}

# Unloads those that the user named and all that are instrumented, the newest first.
unload_modules() {
	local name

	# shellcheck disable=SC2013 # the list must be read before it changes
	for name in $(cut -d ' ' -f 1 /proc/modules); do
		case " $unload " in
		*" $name "*) unload_module "$name" ;;
		*) [ ! -e "/sys/module/profbuf/holders/$name" ] || unload_module "$name" ;;
		esac
	done
}

start_command() {
	if [ "$folder" ]; then
		set -- unshare -m sh -c "$enter_host_files"
	else
		set -- sh /etc/command
	fi
	if [ "$terminal" ]; then
		port terminal >/dev/null
		# shellcheck disable=SC2086 # these are words
		{ stty $terminal && setsid -c "$@"; } <>/dev/hvc0 >&0 2>&0 3>&-
	else
		relay stdout
		relay stderr
		setsid "$@" </dev/null >/run/stdout 2>/run/stderr 3>&-
	fi
}

run_command() {
	local status mounts

	[ ! "$unload" ] || mounts=$(wc -l </proc/mounts)
	start_command
	status=$?
	yield_to_watcher
	# What the command left running would hold the relays open for ever.
	for_other_processes kill -KILL
	# shellcheck disable=SC2086 # these are words
	[ ! "$relays" ] || wait $relays
	if [ "$unload" ]; then
		unmount_since "$mounts"
		unload_modules
	fi
	yield_to_watcher
	finish "$status"
}

mount_file_systems
dmesg -n 8
echo 'init: the kernel has booted' >/dev/kmsg
ip link set lo up
if load_modules /etc/base-modules && { [ ! "$folder" ] || mount_host_files; }; then
	exec 3<>"$(port verdict)"
	watch_for_timeout &
	watcher=$!
	if load_modules /etc/modules; then
		cd /work && run_command
	else
		finish unloadable
	fi
fi
# The host runs QEMU with -no-reboot, and this works on a kernel without ACPI.
reboot -f
