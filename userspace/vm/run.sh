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
# shellcheck source=userspace/vm/share.sh
source "$here/share.sh"
# shellcheck source=userspace/vm/host-files.sh
source "$here/host-files.sh"
# shellcheck source=userspace/vm/qemu.sh
source "$here/qemu.sh"
# shellcheck source=userspace/vm/results.sh
source "$here/results.sh"

declare -A option=([memory]=512)
modules=() parameters=() files=() disks=() variables=() qemu_args=()
cmdline="loglevel=5 printk.time=1 oops=panic panic=-1 no_timer_check"
cmdline+=" cryptomgr.notests" # the self-tests take a sixth of an emulated boot
cmdline+=" sysrq_always_enabled unknown_nmi_panic" # for force_panic()

# take_module "KO [PARAM=VALUE...]": a file's name may have spaces too
take_module() {
	if [[ ! -e $1 && $1 =~ ^(.*\.ko|.*\.ko\.[a-z]+|[[:alnum:]_-]+)\ +([[:alnum:]_-]+([=\ ].*)?)$ ]]; then
		modules+=("${BASH_REMATCH[1]}") parameters+=("${BASH_REMATCH[2]//$'\n'/ }")
	else
		modules+=("$1") parameters+=("")
	fi
}

parse_options() {
	local appended=

	while [ "$1" != -- ]; do
		case $1 in
		module) take_module "$2" ;;
		disk) disks+=("$2") ;;
		env) variables+=("$2") ;;
		file) files+=("$2") ;;
		qemu-arg) qemu_args+=("$2") ;;
		append) appended+=" $2" ;;
		*) option[$1]=$2 ;;
		esac
		shift 2
	done
	command=("${@:2}")
	[[ ! -v option[output] && ! -v option[report] ]] || cmdline+=" profbuf.dump_on_panic=1"
	cmdline+=$appended
	if [ "${option[shell]-}" ]; then
		: "${option[timeout]:=86400}"
		variables=("TERM=${TERM:-vt100}" "${variables[@]}")
		[ ${#command[@]} -gt 0 ] || command=(sh -c 'command -v bash >/dev/null && exec bash; exec sh')
	fi
	: "${option[timeout]:=120}"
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

# Sets names, to those of the user's modules.
name_modules() {
	local i name

	names=()
	for i in "${!modules[@]}"; do
		name_module "${modules[i]}"
		names+=("$name")
		[ ! "${parameters[i]}" ] || module_parameters[$name]=${parameters[i]}
	done
	for name in "${!module_parameters[@]}"; do
		[ "${module_files[$name]-}" ] || ! is_built_in "$name" ||
			die "$name is built into the kernel; give its parameters as --append $name.PARAM=VALUE"
	done
}

# The base modules are those that init.sh itself needs. Sets unload, to a list of names.
add_modules() {
	local name

	if [ ! "${module_files[profbuf]-}" ] && ! is_built_in profbuf; then
		need_built "kernel/$release/profbuf.ko" module
		module_files[profbuf]=$build/kernel/$release/profbuf.ko
	fi
	for name in virtio_pci virtio_console ${folder:+virtiofs overlay}; do
		add_module "$name" base-modules
	done
	for name in profbuf ${disks[0]:+virtio_blk} "${names[@]}"; do
		add_module "$name" modules
	done
	unload=" ${names[*]} "
	unload=${unload// profbuf / }
}

make_initramfs() {
	local file

	mkdir -p "$guest"/{bin,dev,etc,lib/modules,mnt,proc,run,sys,tmp,work/out}
	touch "$guest"/etc/{base-,}modules
	for file in "${files[@]}"; do
		add_file "$file"
	done
	add_modules
	install "$busybox" "$guest/bin/"
	if [ "$folder" ]; then
		add_host_extras
	else
		install "$target_tool" "$guest/bin/"
	fi
	add_own_command
	add_command
	add_settings
	install "$here/init.sh" "$guest/init"
	if [ "$foreign" ]; then
		add_foreign_libraries "$guest/work"
	else
		add_libraries "$guest/bin" "$guest/work"
	fi
	(cd "$guest" && find . -print0 | cpio --quiet -0 -o -H newc -R 0:0) >"$scratch/initramfs"
}

# shellcheck disable=SC2317 # a trap calls it
clean_up() {
	if [ "${qemu-}" ] && kill "$qemu" 2>/dev/null; then
		wait "$qemu" || true
	fi
	stop_servers
	[ ! -d "$scratch/out" ] || chmod -R u+rwX "$scratch/out"
	rm -rf "$scratch"
}

tool=$1
build=${tool%/*}
# An installation cannot be written to, and has no source of the tool.
[ -d "$here/../cli" ] || installed=yes build=$cache/build
parse_options "${@:2}"
[ ! "${option[output]-}" ] || check_outputs_are_not_inputs
need_programs cpio:cpio modinfo:kmod
scratch=$(realpath -- "$(mktemp -d)")
guest=$scratch/root
trap clean_up EXIT
results=${option[output]-${option[report]+$scratch/kept}}
[[ ! -v option[report] ]] || split_report_args
find_kernel
need_programs "$qemu_program:$qemu_package"
find_programs
name_modules
choose_guest
make_initramfs
[ ! "$results" ] || mkdir -p -- "$results"
run_guest
if met_stale_code && ! reached_init; then
	echo "profbuf: QEMU ran stale code while the kernel booted, so it boots once more" >&2
	run_guest
fi
[ ! "$results" ] || keep_results "$results"
# A failed test gets its report too, and its status comes before the report's.
status=0
(exit_with_verdict) || status=$?
[[ ! -v option[report] ]] || (report_on "$results") || status=$((status ? status : $?))
exit "$status"
