# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Holds exports against "profbuf report", as pprof, callgrind_annotate and addr2line read them.

# export_all ARGUMENT...: leaves ./as.pprof, ./as.callgrind and ./as.json
export_all() {
	local format

	for format in pprof callgrind json; do
		profbuf export --format "$format" -o "as.$format" "$@"
	done
}

pprof() {
	go tool pprof -nodefraction=0 -edgefraction=0 "$@" as.pprof
}

# build_generator NAME: compiles a program that makes up captures, from selftests/programs
# shellcheck disable=SC2154 # ktap.sh sets root and build
build_generator() {
	gcc -D_GNU_SOURCE -I"$root"/{include,module,userspace} -o "${1##*/}" \
		"$root/selftests/programs/$1.c" "$build/userspace/lib.a" -lz
}

# The next five print a line of "FIGURE NAME" for each figure that is not 0, sorted.

# reported LIST FIELD: from ./report.json. Only the stacks have samples outside the chosen images.
reported() {
	jq -r --arg field "$2" ".$1"'[] |
		.samples = ([.samples, .innermost.samples] | max) |
		.sampled_ns = ([.sampled_ns, .innermost.cpu_ns] | max) |
		(getpath($field | split(".")) // 0) as $figure |
		select($figure > 0) | "\($figure) \(.name)"' report.json | sort
}

# pprof_column GROUP TYPE [OPTION...]: the group is 1 for "flat" and 3 for "cum"
pprof_column() {
	local unit=ns

	[[ $2 == cpu || $2 == *time ]] || unit=minimum
	pprof -top -noinlines -unit="$unit" -sample_index="$2" "${@:3}" |
		sed -nE "s/^ *([0-9]+)(ns)? +[^ ]+% +[^ ]+% +([0-9]+)(ns)? +[^ ]+% +/\\$1 /p" |
		sed '/^0 /d' | sort
}

# pprof_flat TYPE [OPTION...]
pprof_flat() {
	pprof_column 1 "$@"
}

# pprof_cumulative TYPE [OPTION...]
pprof_cumulative() {
	pprof_column 3 "$@"
}

# callgrind_flat EVENT [OPTION...]
callgrind_flat() {
	callgrind_annotate --auto=no --show-percs=no --threshold=100 --show="$1" --sort="$1" \
		"${@:2}" as.callgrind 2>complaints |
		sed -nE 's/^ *([1-9][0-9,]*) +[^:]*:(.*) \[.*\]$/\1 \2/p' |
		sed -E ':a; s/^([0-9]+),/\1/; ta' | sort
	[ ! -s complaints ] || fail "callgrind_annotate complains: $(cat complaints)"
}

# expect_totals FIELD PPROF_TYPE [CALLGRIND_EVENT [OPTION...]]: for every function
expect_totals() {
	reported functions "$1" >expected
	[ -s expected ] || fail "the report has no $1"
	pprof_flat "$2" | diff expected -
	[ $# = 2 ] || callgrind_flat "${@:3}" | diff expected -
}

# expect_sources ADDR2LINE ELF IMAGE: for each of its samples and call sites in ./as.json
expect_sources() {
	local name start offset source section base options=()

	objdump -t "$2" | awk '/ F / { print $NF, $(NF - 2), $1 }' >symbols
	jq -r --arg image "$3" '(.functions | INDEX(.name)) as $functions | .arcs[], .samples[] |
		$functions[.caller // .function] as $function | select($function.image == $image) |
		"\($function.name) \($function.offset) \(.offset) " +
		(.source | map("\(.file | split("/")[-1]):\(.line)") | join(","))' as.json >places
	[ -s places ] || fail "there is no address in $3"
	while read -r name start offset source; do
		if [[ $2 == *.ko ]]; then
			read -r _ section base < <(awk -v name="${name%%@*}" '$1 == name' symbols)
			options=(-j "$section")
			printf -v offset %x $((0x$base + offset - start))
		fi
		echo "$name $offset $source" >&3
		echo "$name $offset $("$1" -is "${options[@]}" -e "$2" "$offset" | cut -d ' ' -f 1 | paste -sd ,)"
	done <places 3>ours >theirs
	diff theirs ours
}
