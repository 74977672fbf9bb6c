# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Once the guest has ended: keeps its files, counts and log, and decides on the exit status.
# shellcheck disable=SC2154 # run.sh sets the options, scratch and tool, and qemu.sh sets qemu_status

# How the kernel's reports begin, lockdep's among them, after a line's time and caller.
bug_pattern='^(\[[^]]*\] ?)*(BUG:|WARNING:|kernel BUG|Oops|Kernel panic|general protection'
bug_pattern+='|Unable to handle kernel|Internal error:|[a-z0-9 ]+: [0-9a-f]{4} \[#[0-9]+\]'
bug_pattern+='|UBSAN:|watchdog: BUG|(rcu: )?INFO: (task|rcu_|trying|possible)|-+\[ cut here)'
snapshot_line='@pb[]=[-]' # see PROFBUF_TEXT_MARKER

# QEMU has a race: while one emulated CPU patches the kernel's code, another can go on
# running a stale translation that still has the temporary int3 in it.
met_stale_code() {
	[[ ! ${option[kvm]-} && ! ${option[icount]-} && ${option[cpus]-} != 1 ]] &&
		grep -aq 'int3: 0000 \[#1\]' "$scratch/console"
}

check_outputs_are_not_inputs() {
	local input output

	for input in "${files[@]}" "${modules[@]}" "${disks[@]}"; do
		for output in "${option[output]}"/{capture.pbuf,console.log}; do
			[ ! "$input" -ef "$output" ] ||
				die "cannot write $output: it is an input of this command; give -o another folder"
		done
	done
}

# Prints the guest's ./out as an archive.
guest_files() {
	if [ "$folder" ]; then
		chmod -R u+rwX "$scratch/out"
		tar -c -C "$scratch/out" .
	else
		cat "$scratch/results"
	fi
}

# keep_results FOLDER
keep_results() {
	# An earlier run's capture must not pass for that of a guest that crashed.
	rm -f -- "$1/capture.pbuf"
	if [[ $folder || -s $scratch/verdict ]]; then
		guest_files | tar -x --no-same-owner --no-same-permissions --no-overwrite-dir -m -C "$1"
	fi
	# The guest may have left a link under either name, and the host must not write through it.
	rm -f -- "$1/console.log"
	[ ! -L "$1/capture.pbuf" ] || rm -- "$1/capture.pbuf"
	tr -d '\r' <"$scratch/console" >"$1/console.log"
	if [ ! -s "$scratch/verdict" ] && grep -aq "$snapshot_line" "$scratch/console"; then
		"$tool" merge -o "$(realpath -- "$1")/capture.pbuf" "$scratch/console" || true
	fi
}

# Prints its input without the snapshot that a panic adds to the log.
readable_log() {
	{ grep -av "$snapshot_line" || true; } | printable
}

die_with_console() {
	readable_log <"$scratch/console" | tail -n 25 >&2
	die "$@"
}

die_of_timeout() {
	local message="the guest was stopped after ${option[timeout]} s; --timeout gives it longer"

	reached_init || die_with_console "$message"
	tail -c "+$(($(cat "$scratch/timed-out") + 1))" "$scratch/console" | readable_log | sed -n 1,80p >&2
	die "$message" "its tasks' stacks begin above, and -o DIR keeps them all in console.log"
}

# Prints the first report of a bug that came before any timeout.
first_bug() {
	head -c "$(cat "$scratch/timed-out" 2>/dev/null || echo -0)" "$scratch/console" |
		grep -aE -m 1 -A 60 "$bug_pattern" | readable_log
}

# Exits with the command's status, unless something went wrong around it.
exit_with_verdict() {
	local bugs verdict name

	sed -n 's/^.*init: cannot unload \([[:alnum:]_]*\).*/\1/p' "$scratch/console" | sort -u | while read -r name; do
		say "$name is still in use or cannot be unloaded, so its exit code did not run"
	done
	bugs=$(first_bug) || true
	if [ "$bugs" ] && [ ! "${option[allow-bugs]-}" ]; then
		echo "$bugs" >&2
		! met_stale_code ||
			die "the oops above may be QEMU's fault, from running code as it was patched" \
				"run the guest again, or avoid that race with --cpus 1 or --kvm"
		die "the guest's kernel reported the bug above; -o DIR keeps its whole log"
	fi
	[ ! -e "$scratch/timed-out" ] || die_of_timeout
	[ "$qemu_status" = 0 ] || die "QEMU ended with status $qemu_status: $(cat "$scratch/qemu")"
	verdict=$(cat "$scratch/verdict")
	[[ ! $verdict =~ ^[0-9]+$ ]] || exit "$verdict"
	[ "$verdict" != unloadable ] || die_with_console "a module did not load; the guest's last lines are above"
	[[ $bugs ]] && grep -aq 'Kernel panic' "$scratch/console" ||
		die_with_console "the guest ended without finishing its command; its last lines are above"
}

# Sets report_args. xargs splits at spaces and knows quotes, but expands and runs nothing.
split_report_args() {
	xargs -r printf '%s\0' <<<"${option[report]}" >"$scratch/report-args" 2>/dev/null ||
		die "--report ${option[report]}: a quote is not closed"
	mapfile -d '' report_args <"$scratch/report-args"
	# A misspelt option should not have to wait for the tests.
	"$tool" report "${report_args[@]}" --help >/dev/null
}

# report_on FOLDER
report_on() {
	[ -s "$1/capture.pbuf" ] || die "there is no report, because the guest left no counts"
	"$tool" report "${report_args[@]}" -- "$1/capture.pbuf"
}
