# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Serves two folders to the guest with virtiofsd: all of the host's files, which are read-only,
# and $scratch/out, for the results. The guest is root, so it is the host that refuses writes.
# shellcheck disable=SC2034,SC2154 # run.sh sets here and scratch, and host-files.sh reads sandbox_error

servers=()

# Sets virtiofsd, and virtiofsd_help. Distributions keep the program off PATH.
#
# QEMU 7 came with an older program of that name, which has no --shared-dir. Without root,
# it cannot open other users' files for an overlay, so it is of no use here.
find_virtiofsd() {
	if virtiofsd=$(PATH=$PATH:/usr/libexec:/usr/lib command -v virtiofsd); then
		virtiofsd_help=$("$virtiofsd" --help 2>&1) || true
		[[ $virtiofsd_help != *--shared-dir* ]] || return 0
	fi
	grep -sqx ID=debian /etc/os-release && virtiofsd=$("$here/fetch-virtiofsd.sh") &&
		virtiofsd_help=$("$virtiofsd" --help)
}

# Sets the array "sandbox" to a command that runs another with every mount read-only. It is
# empty if namespaces are forbidden, as in most containers, and virtiofsd can refuse writes itself.
find_sandbox() {
	local mounts=(--die-with-parent --ro-bind / / --tmpfs /run --ro-bind / /run/host --chdir /)

	# In a user namespace, root could not read other users' files.
	sandbox=(bwrap "${mounts[@]}")
	[ "$EUID" != 0 ] || ! "${sandbox[@]}" true 2>/dev/null || return 0
	sandbox=(bwrap --unshare-user --uid 0 --gid 0 --cap-add ALL "${mounts[@]}")
	! sandbox_error=$("${sandbox[@]}" true 2>&1) || return 0
	command -v bwrap >/dev/null || sandbox_error="bwrap is not on PATH (Debian's package is bubblewrap)"
	sandbox=()
	[[ $virtiofsd_help == *--readonly* ]]
}

# serve TAG FOLDER CACHE_MODE [OPTION...]
serve() {
	local folder=$2 sockets=$scratch/sockets command=("${sandbox[@]}")

	if [ ${#sandbox[@]} -gt 0 ]; then
		command+=(--bind "$sockets" /run/sockets)
		[ "$1" = host ] || command+=(--bind "$folder" "/run/$1")
		folder=/run/$1 sockets=/run/sockets
	fi
	command+=("$virtiofsd" --socket-path "$sockets/$1" --shared-dir "$folder" --cache "$3" "${@:4}"
		--sandbox none --inode-file-handles=never --rlimit-nofile=0)
	# An overlay cannot cross into another mount.
	[[ $virtiofsd_help != *--no-announce-submounts* ]] || command+=(--no-announce-submounts)
	# The server keeps a descriptor for each file that the guest has looked up.
	(ulimit -n hard && exec "${command[@]}") </dev/null &>"$scratch/$1.log" &
	servers+=($!)
}

# wait_for_server TAG PID
wait_for_server() {
	until [ -S "$scratch/sockets/$1" ]; do
		kill -0 "$2" 2>/dev/null ||
			die "$virtiofsd did not start: $(cat "$scratch/$1.log")" \
				"--guest busybox runs without it, and without the host's files"
		sleep 0.01
	done
}

start_servers() {
	local read_only=()

	rm -rf "$scratch/sockets"
	mkdir -p "$scratch"/{sockets,out}
	[[ $virtiofsd_help != *--readonly* ]] || read_only=(--readonly)
	serve host / always "${read_only[@]}"
	serve out "$scratch/out" auto
	wait_for_server host "${servers[0]}"
	wait_for_server out "${servers[1]}"
}

# A server ends by itself when QEMU does, unless QEMU never connected to it.
stop_servers() {
	[ ${#servers[@]} -gt 0 ] || return 0
	kill "${servers[@]}" 2>/dev/null || true
	wait "${servers[@]}" 2>/dev/null || true
	servers=()
}
