#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Builds an initramfs, boots it in QEMU, and exits with the status of the guest's command.
# "profbuf vm" has checked the options, and calls this as
#
#   run.sh TOOL [OPTION VALUE]... -- COMMAND [ARG...]

PATH=$PATH:/usr/sbin:/sbin

# shellcheck source=userspace/vm/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=userspace/vm/initramfs.sh
source "$here/initramfs.sh"
# shellcheck source=userspace/vm/kernel.sh
source "$here/kernel.sh"

# How the kernel's reports begin, lockdep's among them, after a line's time and caller.
bug_pattern='^(\[[^]]*\] ?)*(BUG:|WARNING:|kernel BUG|Oops|Kernel panic|general protection'
bug_pattern+='|Unable to handle kernel|Internal error:|[a-z0-9 ]+: [0-9a-f]{4} \[#[0-9]+\]'
bug_pattern+='|UBSAN:|watchdog: BUG|(rcu: )?INFO: (task|rcu_|trying|possible)|-+\[ cut here)'

declare -A option=([memory]=512 [timeout]=120)
modules=() files=() qemu_args=()
cmdline="loglevel=5 printk.time=1 oops=panic panic=-1 no_timer_check"
cmdline+=" cryptomgr.notests" # the self-tests take a sixth of an emulated boot

parse_options() {
	while [ "$1" != -- ]; do
		case $1 in
		module) modules+=("$2") ;;
		file) files+=("$2") ;;
		qemu-arg) qemu_args+=("$2") ;;
		append) cmdline+=" $2" ;;
		*) option[$1]=$2 ;;
		esac
		shift 2
	done
	command=("${@:2}")
}

# need_programs PROGRAM:PACKAGE...
need_programs() {
	local need

	for need; do
		command -v "${need%:*}" >/dev/null ||
			die "${need%:*} is not on PATH; install it (Debian's package is ${need#*:})"
	done
}

# Sets busybox, target_tool and, for another machine, sysroot.
find_programs() {
	if [ "$foreign" ]; then
		[ ! "${installed-}" ] ||
			die "a guest of another architecture needs the tool to be cross-built" \
				"run build/profbuf from a checkout of the source"
		need_programs readelf:binutils
		sysroot=$("$here/fetch-sysroot.sh" "$machine")
		busybox=$sysroot/bin/busybox target_tool=$build/target/$triplet/profbuf
	else
		need_programs busybox:busybox-static
		busybox=$(command -v busybox) target_tool=$build/target/profbuf
	fi
	if [ "${installed-}" ]; then
		target_tool=$tool
	else
		need_built "${target_tool#"$build/"}" target-tool
	fi
}

# need_built FILE MAKE_TARGET
need_built() {
	if [ ! -e "$build/$1" ]; then
		echo "profbuf: building $build/$1" >&2
	elif [ ! "${installed-}" ]; then
		return 0 # only an installation runs make each time, as it may have been upgraded
	fi
	[[ $build$kdir != *[[:space:]]* ]] ||
		die "make cannot build in '$build' against '$kdir', because of a space" \
			"set XDG_CACHE_HOME, or give --kernel, so that neither path has one"
	choose_cross_variables
	set -- "$1" "$2" "KDIR=$kdir" "${cross[@]}"
	MAKEFLAGS='' make -s -C "$here/../.." O="$build" "${@:2}" >&2 ||
		die "$build/$1 is needed, and 'make ${*:2}' failed"
}

add_modules() {
	local module name names=()

	for module in virtio_pci virtio_console profbuf "${modules[@]}"; do
		name_module "$module"
		names+=("$name")
	done
	if [ ! "${module_files[profbuf]-}" ] && ! is_built_in profbuf; then
		need_built "kernel/$release/profbuf.ko" module
		module_files[profbuf]=$build/kernel/$release/profbuf.ko
	fi
	for name in "${names[@]}"; do
		add_module "$name"
	done
}

make_initramfs() {
	local file

	mkdir -p "$guest"/{bin,dev,etc,lib/modules,mnt,proc,run,sys,tmp,work/out}
	touch "$guest/etc/modules"
	for file in "${files[@]}"; do
		add_file "$file"
	done
	add_modules
	install "$target_tool" "$busybox" "$guest/bin/"
	add_own_command
	add_command "${command[@]}"
	install "$here/init.sh" "$guest/init"
	if [ "$foreign" ]; then
		add_foreign_libraries "$guest/work"
	else
		add_libraries "$guest/bin" "$guest/work"
	fi
	[ ! "${option[output]-}" ] || touch "$guest/etc/keep"
	(cd "$guest" && find . -print0 | cpio --quiet -0 -o -H newc -R 0:0) >"$scratch/initramfs"
}

# Each port goes to a regular file: a pipe that was full at power-off would lose
# its last bytes. Without ioeventfd, the bytes are there once the guest's write returns.
start_qemu() {
	local args=(-accel tcg) cpus=${option[cpus]-2} console=ttyS0 port

	# QEMU's "max" would spend most of its time on pointer authentication.
	[ "$machine" != arm64 ] || args+=(-cpu cortex-a57)
	[ ! "${option[kvm]-}" ] || args=(-accel kvm -cpu host)
	[ "$machine" != arm64 ] || args+=(-machine "virt,gic-version=max") console=ttyAMA0
	# Timers are coarse until the kernel has verified the TSC, which takes longer than a short run.
	[ ! "${option[icount]-}" ] || args+=(-icount "shift=0,sleep=off") cpus=1 cmdline+=" tsc=reliable"
	args+=(-device "virtio-serial-pci,ioeventfd=off,max_ports=5" -serial chardev:console)
	for port in console stdout stderr results verdict; do
		: >"$scratch/$port"
		args+=(-chardev "file,id=$port,path=${scratch//,/,,}/$port")
		[ $port = console ] || args+=(-device "virtserialport,chardev=$port,name=$port")
	done
	timeout --foreground --kill-after=5 "${option[timeout]}" \
		"$qemu_program" -nodefaults -no-user-config -display none -no-reboot \
		-smp "$cpus" -m "${option[memory]}" -kernel "$image" -initrd "$scratch/initramfs" \
		-append "console=$console $cmdline" "${args[@]}" "${qemu_args[@]}" </dev/null &>"$scratch/qemu" &
	qemu=$!
}

# Sets qemu_status.
run_guest() {
	start_qemu
	tail -c +1 -f -s 0.05 --pid="$qemu" "$scratch/stdout" &
	tail -c +1 -f -s 0.05 --pid="$qemu" "$scratch/stderr" >&2 &
	qemu_status=0
	wait "$qemu" || qemu_status=$?
	qemu=
	wait
}

# QEMU has a race: while one emulated CPU patches the kernel's code, another can go on
# running a stale translation that still has the temporary int3 in it.
met_stale_code() {
	[[ ! ${option[kvm]-} && ! ${option[icount]-} && ${option[cpus]-} != 1 ]] &&
		grep -aq 'int3: 0000 \[#1\]' "$scratch/console"
}

# Before init starts, none of the user's modules or commands has run, so a boot can be repeated.
reached_init() {
	grep -aq 'init: the kernel has booted' "$scratch/console"
}

check_outputs_are_not_inputs() {
	local input output

	for input in "${files[@]}" "${modules[@]}"; do
		for output in "${option[output]}"/{capture.pbuf,console.log}; do
			[ ! "$input" -ef "$output" ] ||
				die "cannot write $output: it is an input of this command; give -o another folder"
		done
	done
}

keep_results() {
	local folder=${option[output]}

	# An earlier run's capture must not pass for that of a guest that crashed.
	rm -f -- "$folder/capture.pbuf"
	if [ -s "$scratch/verdict" ]; then
		tar -x --no-same-owner --no-same-permissions --no-overwrite-dir -m -C "$folder" \
			<"$scratch/results"
	fi
	tr -d '\r' <"$scratch/console" >"$folder/console.log"
}

die_with_console() {
	tail -n 25 "$scratch/console" | printable >&2
	die "$@"
}

# Exits with the command's status, unless something went wrong around it.
exit_with_verdict() {
	local bugs

	bugs=$(grep -aE -m 1 -A 60 "$bug_pattern" "$scratch/console" | printable) || true
	if [ "$bugs" ] && [ ! "${option[allow-bugs]-}" ]; then
		echo "$bugs" >&2
		! met_stale_code ||
			die "the oops above may be QEMU's fault, from running code as it was patched" \
				"run the guest again, or avoid that race with --cpus 1 or --kvm"
		die "the guest's kernel reported the bug above; -o DIR keeps its whole log"
	fi
	case $qemu_status in
	0) ;;
	124) die_with_console "the guest was stopped after ${option[timeout]} s; --timeout gives it longer" ;;
	*) die "QEMU ended with status $qemu_status: $(cat "$scratch/qemu")" ;;
	esac
	[ ! -s "$scratch/verdict" ] || exit "$(cat "$scratch/verdict")"
	[[ $bugs ]] && grep -aq 'Kernel panic' "$scratch/console" ||
		die_with_console "the guest ended without finishing its command; its last lines are above"
}

clean_up() {
	if [ "${qemu-}" ] && kill "$qemu" 2>/dev/null; then
		wait "$qemu" || true
	fi
	rm -rf "$scratch"
}

tool=$1
build=${tool%/*}
# An installation cannot be written to, and has no source of the tool.
[ -d "$here/../cli" ] || installed=yes build=$cache/build
parse_options "${@:2}"
[ ! "${option[output]-}" ] || check_outputs_are_not_inputs
need_programs cpio:cpio modinfo:kmod
scratch=$(mktemp -d)
guest=$scratch/root
trap clean_up EXIT
find_kernel
need_programs "$qemu_program:$qemu_package"
find_programs
make_initramfs
[ ! "${option[output]-}" ] || mkdir -p -- "${option[output]}"
run_guest
if met_stale_code && ! reached_init; then
	echo "profbuf: QEMU ran stale code while the kernel booted, so it boots once more" >&2
	run_guest
fi
[ ! "${option[output]-}" ] || keep_results
exit_with_verdict
