# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Decides whether the guest gets the host's files, and prepares what it lays over them:
# an index for modprobe, the tool, and the hooks that label tests. init-host.sh puts them in place.
# shellcheck disable=SC2034,SC2154 # run.sh and kernel.sh set the options and the kernel's variables

kernel_has_module() {
	[ "${module_files[$1]-}" ] || is_built_in "$1" || [ "$(stock_module "$1")" ]
}

# Sets "obstacle" to the reason why the guest cannot have the host's files, if there is one.
find_obstacle() {
	obstacle=
	if [ "$foreign" ]; then
		obstacle="the host's programs do not run on $machine"
	elif [[ ${option[icount]-} && ! ${option[guest]-} ]]; then
		obstacle="the host's files would make the times of --icount vary"
	elif [[ " ${qemu_args[*]} " =~ \ --?(m|numa|mem-path)\  ]]; then
		obstacle="virtio-fs cannot share the memory that QEMU's -${BASH_REMATCH[1]} sets up"
	elif ! kernel_has_module virtiofs || ! kernel_has_module overlay; then
		obstacle="the kernel lacks CONFIG_VIRTIO_FS or CONFIG_OVERLAY_FS"
	elif ! find_virtiofsd; then
		obstacle="virtiofsd 1.0 or later is not installed"
	elif ! find_sandbox; then
		obstacle="virtiofsd cannot be given a read-only view of the host: $sandbox_error"
	fi
}

# Sets "folder" to the working folder if the guest gets the host's files, and else to nothing.
choose_guest() {
	folder=
	[ "${option[guest]-}" != busybox ] || return 0
	find_obstacle
	if [ ! "$obstacle" ]; then
		folder=$(pwd -P)
	elif [[ ${option[guest]-} || ${option[label-tests]-} ]]; then
		die "the guest cannot have the host's files, because $obstacle"
	else
		say "the guest has only BusyBox, because $obstacle"
	fi
}

# Prints the output folder's path from the working folder, if the guest can have its results
# there too. They start empty, so they must not cover the command.
output_in_guest() {
	local path

	[[ $folder && ${option[output]-} ]] || return 0
	path=$(realpath -m -- "${option[output]}")
	[[ $path == "$folder"/* && $path != "$folder"/out?(/*) ]] || return 0
	[[ $(realpath -m -- "${command[0]}") == "$path"/* ]] || echo "${path#"$folder/"}"
}

# link_modules FOLDER OWN_MODULES: makes a tree such as /lib/modules/RELEASE out of links
link_modules() {
	local file name

	mkdir -p "$1/profbuf"
	for file in "$(realpath -- "$kernel_modules")"/{*/,modules.{order,builtin,builtin.modinfo}}; do
		[[ ! -e $file || $file == */@(build|source|profbuf)/ ]] || ln -s "${file%/}" "$1/"
	done
	for name in "${!module_files[@]}"; do
		ln -s "$2/$name.ko" "$1/profbuf/"
	done
}

# Prints all that the index depends on. A driver that is merely rebuilt keeps its index.
describe_modules() {
	local name

	find "$(realpath -- "$kernel_modules")" -name '*.ko*' -printf '%p %s %T@\n'
	for name in "${!module_files[@]}"; do
		modinfo "$guest/lib/modules/$name.ko" | grep -E '^(name|alias|depends|softdep):'
	done
}

# Prints a folder in the cache with depmod's files. Debian's packages have none, and
# depmod takes seconds. The user's modules take the place of the kernel's own.
module_index() {
	local index draft tree=$scratch/depmod/lib/modules/$release

	index=$cache/depmod/$release-$(describe_modules | sha256sum | cut -c 1-16)
	if [ ! -d "$index" ]; then
		link_modules "$tree" "$guest/lib/modules"
		echo 'search profbuf updates extra built-in' >"$scratch/depmod.conf"
		depmod -b "$scratch/depmod" -C "$scratch/depmod.conf" "$release" 2>"$scratch/depmod.log" ||
			die "depmod failed on $kernel_modules: $(cat "$scratch/depmod.log")"
		mkdir -p "${index%/*}"
		draft=$(mktemp -d "$index.XXXXXX")
		find "$tree" -maxdepth 1 -type f -exec cp -t "$draft" {} +
		mv -T "$draft" "$index" 2>/dev/null || rm -r "$draft" # another run was faster
	fi
	realpath -- "$index"
}

add_modprobe() {
	local index name

	index=$(module_index)
	link_modules "$guest/extra/modules" /lib/modules
	ln -s "$index"/* "$guest/extra/modules/"
	ln -s "$(realpath -m -- "$kdir")" "$guest/extra/modules/build"
	mkdir "$guest/extra/modprobe.d"
	for name in "${!module_parameters[@]}"; do
		echo "options $name ${module_parameters[$name]}"
	done >"$guest/extra/modprobe.d/profbuf.conf"
	printf '#!/bin/busybox sh\nexec /bin/chroot /host %s "$@"\n' "$(quote "$(command -v modprobe)")" |
		install /dev/stdin "$guest/extra/modprobe"
}

add_label_hooks() {
	install "$here/labels/timeout.sh" "$guest/extra/timeout"
	install -D -t "$guest/extra/profbuf/python" "$here/labels/profbuf_labels.py"
}

# Prints the start of the command's script. BusyBox comes last, for what the host lacks.
host_preamble() {
	echo "cd $(quote "$folder") || exit"
	echo "export HOME=$(quote "${HOME:-/root}") USER=root LOGNAME=root LANG=C.UTF-8"
	echo "export PATH=$(quote "/run/profbuf/bin:$PATH:/usr/bin:/bin:/run/profbuf/busybox")"
	[[ ${command[0]} != */* || ! -f ${command[0]} || -x ${command[0]} ]] ||
		echo "chmod +x -- $(quote "${command[0]}")"
}

# These follow the user's own variables, and add to them.
label_variables() {
	# shellcheck disable=SC2016 # the guest's shell expands these
	echo 'export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}/run/profbuf/python"' \
		'PYTEST_PLUGINS="${PYTEST_PLUGINS:+$PYTEST_PLUGINS,}profbuf_labels"'
}

add_host_extras() {
	mkdir -p "$guest"/extra/profbuf/{bin,busybox}
	install "$target_tool" "$guest/extra/profbuf/bin/profbuf"
	install "$here/init-host.sh" "$guest/etc/"
	add_modprobe
	[ ! "${option[label-tests]-}" ] || add_label_hooks
}
