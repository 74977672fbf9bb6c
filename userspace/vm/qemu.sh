# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs QEMU, passes on the guest's output, and gets what it can out of a guest whose time is up.
# shellcheck disable=SC2034,SC2154 # run.sh sets the options and scratch, and results.sh reads qemu_status

# For how many seconds a guest that should be saving its counts may be silent.
grace=15

# add_channel NAME: what the guest sends goes to the regular file $scratch/NAME, because a pipe
# that was full at power-off would lose its last bytes. QEMU reads from the pipe NAME.in.
add_channel() {
	rm -f "$scratch/$1"{,.in,.out}
	: >"$scratch/$1"
	ln -s "$1" "$scratch/$1.out"
	mkfifo "$scratch/$1.in"
	args+=(-chardev "pipe,id=$1,path=${scratch//,/,,}/$1")
}

# send NAME TEXT: a pipe that is opened both ways does not wait for a reader
send() {
	printf %s "$2" 1<>"$scratch/$1.in"
}

# Without ioeventfd, the bytes are in the file once the guest's write returns.
add_ports() {
	local port ports=5

	[ ! "${option[shell]-}" ] || ports=6
	args+=(-device "virtio-serial-pci,ioeventfd=off,max_ports=$ports" -serial chardev:console -mon monitor)
	add_channel console
	add_channel monitor
	for port in stdout stderr results verdict; do
		add_channel $port
		args+=(-device "virtserialport,chardev=$port,name=$port")
	done
	[ ! "${option[shell]-}" ] ||
		args+=(-chardev "stdio,id=terminal,signal=off" -device "virtconsole,chardev=terminal,name=terminal")
}

# virtiofsd reads and writes the guest's memory itself.
add_shares() {
	local tag size=${option[memory]%%,*}

	[[ $size == *[!0-9]* ]] || size+=M
	args+=(-object "memory-backend-memfd,id=memory,size=$size,share=on" -machine memory-backend=memory)
	for tag in host out; do
		args+=(-chardev "socket,id=share-$tag,path=${scratch//,/,,}/sockets/$tag")
		args+=(-device "vhost-user-fs-pci,chardev=share-$tag,tag=$tag")
	done
}

# An image is opened as a snapshot, so the guest's writes never reach it.
add_disks() {
	local disk file settings number=0

	for disk in "${disks[@]}"; do
		if [[ $disk =~ ^[1-9][0-9]*([KMGT]?)$ ]]; then
			file=$scratch/disk$number settings=cache=unsafe
			[ "${BASH_REMATCH[1]}" ] || disk+=M
			truncate -s "$disk" "$file" || die "--disk $disk: there is no room for it in ${scratch%/*}"
		elif [[ -f $disk && -r $disk ]]; then
			file=$(realpath -- "$disk") settings=snapshot=on
		else
			die "--disk $disk: neither a size, such as 64M, nor a readable file"
		fi
		args+=(-drive "file=${file//,/,,},format=raw,if=none,id=scratch$number,$settings")
		args+=(-device "virtio-blk-pci,drive=scratch$((number++))")
	done
}

start_qemu() {
	local args=(-accel tcg) cpus=${option[cpus]-2} console=ttyS0 qemu_command

	# QEMU's "max" would spend most of its time on pointer authentication.
	[ "$machine" != arm64 ] || args+=(-cpu cortex-a57)
	[ ! "${option[kvm]-}" ] || args=(-accel kvm -cpu host)
	[ "$machine" != arm64 ] || args+=(-machine "virt,gic-version=max") console=ttyAMA0
	# Timers are coarse until the kernel has verified the TSC, which takes longer than a short run.
	[ ! "${option[icount]-}" ] || args+=(-icount "shift=0,sleep=off") cpus=1 cmdline+=" tsc=reliable"
	add_ports
	add_disks
	[ ! "$folder" ] || { add_shares && start_servers; }
	# stop_at_timeout() normally comes first. This limit holds even if this script is killed.
	qemu_command=(timeout --foreground --kill-after=5 $((option[timeout] + 10 * grace))
		"$qemu_program" -nodefaults -no-user-config -display none -no-reboot
		-smp "$cpus" -m "${option[memory]}" -kernel "$image" -initrd "$scratch/initramfs"
		-append "console=$console $cmdline" "${args[@]}" "${qemu_args[@]}")
	if [ "${option[shell]-}" ]; then
		"${qemu_command[@]}" <&0 2>"$scratch/qemu" &
	else
		"${qemu_command[@]}" </dev/null &>"$scratch/qemu" &
	fi
	qemu=$!
}

# Before init starts, none of the user's modules or commands has run.
reached_init() {
	grep -aq 'init: the kernel has booted' "$scratch/console"
}

# Waits until QEMU has ended or the guest has given its verdict. It fails if the guest falls
# silent, or if it takes too long, because a driver that is stuck may log without end.
wait_for_answer() {
	local sizes before='' deadline limit=$((SECONDS + 4 * grace))

	while kill -0 "$qemu" 2>/dev/null && [ ! -s "$scratch/verdict" ]; do
		sizes=$(stat -c %s "$scratch"/{console,results})
		[ "$sizes" = "$before" ] || before=$sizes deadline=$((SECONDS + grace))
		((SECONDS < deadline && SECONDS < limit)) || return
		sleep 0.1
	done
}

# sysrq KEY: a break on the serial line, and then the key
sysrq() {
	send monitor $'chardev-send-break console\n'
	sleep 0.3
	send console "$1"
	sleep 1
}

# A panic prints the counts on the console. An NMI causes one even if interrupts are off.
force_panic() {
	sysrq w
	if [ "$machine" = arm64 ]; then
		sysrq c
	else
		send monitor $'nmi\n'
	fi
}

# First asks init to save the results, and then does without it. The file "timed-out"
# gets the size that the log had, so that a forced panic is not taken for the driver's.
stop_at_timeout() {
	local status=0

	timeout --foreground "${option[timeout]}" tail -f -s 0.05 --pid="$qemu" /dev/null || status=$?
	[ "$status" = 124 ] || return 0
	stat -c %s "$scratch/console" >"$scratch/timed-out"
	if reached_init; then
		send verdict $'stop\n'
		wait_for_answer || { force_panic && wait_for_answer; } || true
	fi
	kill "$qemu" 2>/dev/null || true
}

# Sets qemu_status.
run_guest() {
	local helpers=()

	start_qemu
	tail -c +1 -f -s 0.05 --pid="$qemu" "$scratch/stdout" &
	helpers+=($!)
	tail -c +1 -f -s 0.05 --pid="$qemu" "$scratch/stderr" >&2 &
	helpers+=($!)
	stop_at_timeout &
	helpers+=($!)
	qemu_status=0
	wait "$qemu" || qemu_status=$?
	qemu=
	wait "${helpers[@]}" || true
	stop_servers
}
