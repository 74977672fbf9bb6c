#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Inputs that are too large, malformed or greedy, and outputs that cannot be written.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"

stored=$root/selftests/captures/v1-sieve.pbuf
counter_commands=("extract -o out" "inspect --json" check "report --json" "export --format json")
call_commands=("extract -o out" inspect "report --json" "export --format "{json,pprof,callgrind})
all_commands=("${counter_commands[@]}" "merge -o out")

setup() {
	gcc -O1 -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o greedy \
		"$root/selftests/programs/greedy.c" "$build/userspace/lib.a" -lz
}

greedy() {
	local file=$1

	"$shared/greedy" "$1" >"$file"
}

# confined COMMAND...: with 256 MiB of memory
confined() (
	ulimit -v $((256 << 10)) -c 0
	exec "$@"
)

# refused INPUT REGEX COMMAND...: each command says that, with status 1 or 3
refused() {
	local command words status

	for command in "${@:3}"; do
		read -ra words <<<"$command"
		status=0
		confined profbuf "${words[@]}" "$1" >stdout 2>stderr || status=$?
		[[ $status = [13] ]] || fail "$command $1 gave status $status: $(head -c 500 stderr)"
		expect_match stderr "$2"
	done
}

# refused_greedy KIND REGEX COMMAND...: and nothing is written
refused_greedy() {
	greedy "$1"
	refused "$@"
	[ ! -e out ]
}

test_counters() {
	refused_greedy layouts 'counters are past the limit' "${counter_commands[@]}"
	refused_greedy sites 'counters are past the limit' "${counter_commands[@]}"
	refused_greedy zeros 'counters are past the limit of 67108864' "${counter_commands[@]}"
	refused_greedy walks 'too many functions and intervals' "${counter_commands[@]}"

	# merge decodes no counter.
	confined profbuf merge layouts | cmp - layouts
}

test_objects_and_images() {
	refused_greedy objects '262145 objects are past the limit' inspect
	refused_greedy images '65537 builds of images are past the limit' "${counter_commands[@]}"
	refused_greedy builds 'older than the newest 256 are left out' "${counter_commands[@]}"
}

test_cumulative_lists() {
	refused_greedy entries 'record of type 137 is malformed or past the limits' "extract -o out" inspect
}

test_names() {
	refused_greedy depth 'past the limit of 100 folders' "${counter_commands[@]}"
	refused_greedy names 'names are past the limit' "${call_commands[@]}"
}

test_messages() {
	refused_greedy complaints 'any more are not shown' "extract -o out"
	(($(wc -c <stderr) < 6 << 20))
}

test_split() {
	refused_greedy labels '2000 labels would take' "extract --split -o out"
	profbuf extract --split --label test7 -o out labels 2>stderr
	expect_equal "the files of one label" "$(find out/test7 -name '*.gcda' | wc -l)" 2000
}

test_gmon_stays_small() {
	greedy repeats
	refused repeats 'gmon.out shows too little' "extract -o out" "extract --split -o split"
	(($(wc -c <out/gmon.out) < 43 << 20 && $(cat split/*/gmon.out | wc -c) < 43 << 20))
	greedy distance
	confined profbuf extract -o out distance
	(($(wc -c <out/gmon.out) < 1000))
}

test_more_records_than_memory_holds() {
	refused_greedy records 'out of memory' "extract -o out"
}

test_no_frames() {
	refused /dev/zero '16 GiB with no intact frame' "extract -o out"
	printf '\373' >endless
	truncate -s 1G endless
	refused endless 'holds no intact frame' "extract -o out" "merge -o out"
	gzip <"$build/profbuf" >noise
	refused noise 'holds no intact frame' "${all_commands[@]}"
	head -c 200 "$stored" >short
	refused short 'cut off or damaged' "${all_commands[@]}"
}

test_a_dump_outlasts_a_long_log() {
	cp "$stored" log
	truncate -s 1G log
	expect_exit 0 confined profbuf merge -o long log
	profbuf merge "$stored" | cmp - long
}

test_other_files() {
	truncate -s 2G huge.gcda
	refused huge.gcda 'larger than 1 GiB' check "inspect --elf"

	# A few words of an ELF file give an object its counters, here all in the same place.
	cat >greedy.s <<-'EOF'
		.data
		path:	.asciz "/a.gcda"
		.balign 8
		table:	.quad 0x4232322a, 0, 0, path, 1, 0, 0, 0, 0, 0, 0, 0, 1, list
		list:	.quad function
		function: .quad table, 0, 0, 1 << 22, counters
		.section profbuf_objects, "a"
		.rept 16; .quad table; .endr
		.lcomm counters, 8 << 22
	EOF
	gcc -nostdlib -static -Wl,-e,0 -o greedy.elf greedy.s
	refused greedy.elf 'malformed or past the limits' "inspect --elf"
}

# everything_but FOLDER: the other files here
everything_but() {
	find . -path "./$1" -prune -o ! -name 'std*' -printf '%p %s\n' | sort
}

test_nothing_is_written_outside_the_folder() {
	local out=a/b/c/out before

	greedy paths
	mkdir -p outside $out/gcda
	echo mine >outside/file
	ln -s "$PWD/outside" $out/gcda/link
	ln -s "$PWD/outside/file" $out/gcda/up.gcda
	ln -s "$PWD/outside/new" $out/.profbuf-draft
	printf '%s\0' gcda/up.gcda gcda/link/file ../../../../outside/file "$PWD/outside/file" \
		>$out/.profbuf-files
	before=$(everything_but $out)

	expect_exit 1 profbuf extract -o $out paths
	expect_match stderr 'through.gcda: a file or a symbolic link is in the way'
	expect_equal "the files after a failure" "$(find $out/gcda -type f)" ""
	rm $out/gcda/link
	expect_exit 0 profbuf extract -o $out paths
	expect_equal "the files" "$(cd $out && find gcda -type f | sort | xargs)" \
		"gcda/b/dot.gcda gcda/link/through.gcda gcda/root.gcda gcda/up.gcda"
	expect_exit 0 profbuf extract --split -o $out paths
	expect_equal "the labels" "$(cd $out && echo */label)" "___up/label _root/label"
	rm -r $out/_root
	ln -s "$PWD/outside" $out/_root
	expect_exit 1 profbuf extract --split -o $out paths
	ln -sf "$PWD/outside/file" $out/.profbuf-files
	expect_exit 1 profbuf extract -o $out paths
	expect_equal "all else" "$(everything_but $out)" "$before"
	expect_match outside/file '^mine$'
}

# Each prints something, given the file "both".
printers=(inspect "inspect --json" "check --json" merge "merge --text" report "report --json"
	"export --format "{json,pprof,callgrind} "extract --help")

counters_and_calls() {
	greedy distance
	cat "$stored" distance >both
}

test_full_standard_output() {
	local command words status

	counters_and_calls
	for command in "${printers[@]}"; do
		read -ra words <<<"$command"
		status=0
		profbuf "${words[@]}" both >/dev/full 2>stderr || status=$?
		expect_equal "the status of $command" $status 1
		expect_match stderr 'cannot write to standard output: No space left on device'
	done
}

test_closed_pipe() {
	local command words status

	counters_and_calls
	mkfifo pipe
	exec 3<>pipe
	exec 4>pipe 3<&-
	for command in "${printers[@]}"; do
		read -ra words <<<"$command"
		status=0
		env --default-signal=PIPE profbuf "${words[@]}" both >&4 2>stderr || status=$?
		expect_equal "the status of $command" $status 1
		expect_match stderr 'cannot write to standard output: Broken pipe'
	done
}

# cramped COMMAND...: fails, as no file can pass 40 bytes. A pipe takes the messages.
cramped() {
	local status=0

	prlimit --fsize=40 "$@" 2>&1 | cat >stderr || status=$?
	expect_equal "the status of $*" $status 1
	expect_match stderr 'cannot write .*: File too large'
}

test_full_disk_leaves_the_old_file() {
	local command words

	counters_and_calls
	mkdir folder
	echo old >folder/file
	for command in merge report "report --"{json,html} "export --format "{json,pprof,callgrind}; do
		read -ra words <<<"$command"
		cramped profbuf "${words[@]}" -o folder/file both
		expect_exit 1 profbuf "${words[@]}" -o /dev/full both
		expect_match stderr 'cannot write /dev/full: No space left on device'
	done
	cramped profbuf keygen folder/key
	expect_equal "the folder" "$(ls -A folder) $(cat folder/*)" "file old"

	cramped profbuf extract -o out "$stored"
	expect_equal "the files" "$(find out -type f)" out/.profbuf-files
	profbuf extract -o out "$stored"
	profbuf extract -o fresh "$stored"
	diff -r out fresh
}

test_full_disk_leaves_the_old_folder() {
	counters_and_calls
	profbuf extract -o out both
	cp -r out before

	# One run would remove the files as stale, and the other would replace them.
	cramped profbuf extract -o out both --remap /src=/new
	expect_match stderr 'nothing was written'
	diff -r before out
	find out before -name '*.gcda' -exec truncate -s 1 {} +
	cramped profbuf extract -o out both
	diff -r before out
}

# With no .gcno, a report tells each counter apart, and a byte stands for 32 of them.
test_a_report_of_many_counters_fits() {
	greedy idle
	confined profbuf report --json idle >json 2>stderr
	expect_equal "the counters" "$(jq -c '.coverage.counters' json)" '{"hit":4,"total":16777216}'

	greedy edges
	profbuf report --json --diff test1 test2 edges >json 2>stderr
	expect_equal "the changes" "$(jq -c '.coverage.files[] | [.gained, .lost | .counters]' json)" \
		'[[64],[0,32,69]]'
}

run_tests "$@"
