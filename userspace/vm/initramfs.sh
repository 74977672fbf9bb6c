# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Copies the user's files, modules and command, and what they depend on, into the folder
# $guest, of which run.sh makes the initramfs.
# shellcheck disable=SC2154 # run.sh sets the options, scratch, guest, folder and the kernel's variables

declare -A module_files module_parameters added_modules

# add_libraries PATH...: the shared libraries of every program at or below a PATH
add_libraries() {
	local library

	# ldd fails on scripts and static programs, which need nothing.
	{ find "$@" -type f -perm /111 -exec ldd {} + 2>/dev/null || true; } |
		sed -n 's|^\t\([^/]* => \)\?\(/.*\) (0x[0-9a-f]*)$|\2|p' | sort -u |
		while read -r library; do
			install -D "$library" "$guest$library"
		done
}

# The same for another machine, whose loader cannot run here to be asked.
add_foreign_libraries() {
	local name libraries

	{ find "$@" -type f -perm /111 -exec readelf -d {} + 2>/dev/null || true; } |
		sed -n 's|.*(NEEDED).*\[\([^/]*\)\]$|\1|p' | sort -u |
		while read -r name; do
			for libraries in "/usr/$triplet/lib" "$sysroot"{,/usr}/lib/*-linux-gnu; do
				if [ -f "$libraries/$name" ] && [ ! -e "$guest/lib/$name" ]; then
					install "$libraries/$name" "$guest/lib/"
					add_foreign_libraries "$guest/lib/$name"
				fi
			done
		done
}

add_file() {
	local path name module

	[ -e "$1" ] || die "--file $1: no such file or folder"
	path=$(realpath -s -- "$1")
	name=${path##*/}
	[ "$name" = out ] || [ ! -e "$guest/work/$name" ] ||
		die "--file $1: another --file has the name $name; rename one, or give their folders"
	[[ ! $folder || $name == out || ! $path -ef $folder/$name ]] || return 0 # the guest sees it already
	cp -RL "$path" "$guest/work/"
	chmod -R u+w "$guest/work/$name"

	# BusyBox's insmod reads gzip and xz, and goes by a file's contents and not by its name.
	find "$guest/work/$name" -type f -name '*.ko.zst' -print0 | while IFS= read -rd '' module; do
		unpack_module "$module" >"$scratch/module.ko"
		cp "$scratch/module.ko" "$module"
	done
}

is_module_file() {
	[[ $1 == */* || $1 == *.ko || $1 == *.ko.* ]]
}

is_built_in() {
	grep -sq "/${1//_/[-_]}\.ko$" "$kernel_modules/modules.builtin"
}

# stock_module NAME: prints the file of one of the kernel's own modules, if there is one
stock_module() {
	[ ! -d "$kernel_modules" ] || find "$kernel_modules/" -name "${1//_/[-_]}.ko*" -print -quit
}

unpack_module() {
	case $1 in
	*.xz) need_programs xz:xz-utils && xz -dc ;;
	*.zst) need_programs zstd:zstd && zstd -dc ;;
	*.gz) gzip -dc ;;
	*) cat ;;
	esac <"$1" || die "$1 cannot be unpacked"
}

# module_field FIELD FILE: unpacks it first, since modinfo often lacks one of the decompressors
module_field() {
	[ -f "$2" ] || die "--module $2: no such file"
	unpack_module "$2" >"$scratch/module.ko"
	modinfo -F "$1" "$scratch/module.ko" 2>/dev/null | grep . || die "--module $2: not a kernel module"
}

release_of() {
	local vermagic

	vermagic=$(module_field vermagic "$1") || exit
	echo "${vermagic%% *}"
}

# name_module FILE|NAME: sets $name, and makes a FILE the module of that name
name_module() {
	local built_for

	if ! is_module_file "$1"; then
		name=${1//-/_}
		return
	fi
	built_for=$(release_of "$1")
	name=$(module_field name "$1")
	[ "$built_for" = "$release" ] ||
		die "$1 was built for $built_for, and the guest runs $release" \
			"rebuild it against $kdir, or choose its kernel with --kernel"
	module_files[$name]=$1
}

# add_module NAME LIST: puts it on that list of modules to load, after the modules that it needs
add_module() {
	local name=${1//-/_} file needs need

	[ ! "${added_modules[$name]-}" ] || return 0
	added_modules[$name]=yes
	file=${module_files[$name]-}
	if [ ! "$file" ]; then
		! is_built_in "$name" || return 0
		file=$(stock_module "$name")
	fi
	[ "$file" ] || die "$kernel_modules has no module $name; give its file with --module"

	unpack_module "$file" >"$guest/lib/modules/$name.ko"
	needs=$(modinfo -F depends "$guest/lib/modules/$name.ko")
	for need in ${needs//,/ }; do
		add_module "$need" "$2"
	done
	echo "$name ${module_parameters[$name]-}" >>"$guest/etc/$2"
}

# Copies the command into the guest if it is a file on the host, unless a --file has done so.
add_own_command() {
	local path=${command[0]}

	[[ $path == */* && -f $path && ! -e $guest/work/$path ]] || return 0
	# Of the host's files, the guest misses only those that its own mounts cover.
	[[ ! $folder || $(realpath -s -- "$path") == @("$folder"/out|/run|/dev)/* ]] || return 0
	[[ ! $path =~ ^/bin/ ]] || return 0 # BusyBox has those
	if [[ $path == /* || $path == *..* ]]; then
		command[0]=./${path##*/}
	fi
	install -D -- "$path" "$guest/work/${command[0]}"
}

# quote WORD: for a POSIX shell
quote() {
	local quote="'\\''"

	printf "'%s'" "${1//\'/"$quote"}"
}

add_command() {
	local word

	[ ! "$folder" ] || host_preamble
	for word in "${variables[@]}"; do
		echo "export $(quote "$word")"
	done
	[ ! "${option[label-tests]-}" ] || label_variables
	printf exec
	for word in "${command[@]}"; do
		printf ' '
		quote "$word"
	done
} >"$guest/etc/command"

# What init.sh needs to know. A setting that is off is empty.
add_settings() {
	local rows columns terminal=

	if [ "${option[shell]-}" ]; then
		read -r rows columns < <(stty size)
		terminal="rows $rows cols $columns"
	fi
	[[ $results && ! ${option[no-unload]-} ]] || unload=
	echo "folder=$(quote "$folder") output=$(quote "$(output_in_guest)") keep=${results:+yes}"
	echo "unload=$(quote "$unload") terminal=$(quote "$terminal")"
} >"$guest/etc/settings"
