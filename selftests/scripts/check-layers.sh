#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# check-layers.sh [TREE]: fails if a file of the product includes one from a higher layer or
# from another folder of its own layer, or if any files include each other in a circle.

set -euo pipefail
shopt -s extglob
cd "${1-$(dirname "$0")/../..}"

# From the lowest up. A port's header is below the core, which is compiled against it.
layers=(
	'include/*'
	'module/@(clang.h|instrumented.h|kbuild/*|ports/bare.h)'
	'module/firmware/freertos/*'
	'module/*/profbuf_port.h'
	'module/core/*'
	'module/ports/*'
	'module/firmware/zephyr/*'
	'module/linux/compat/*'
	'module/linux/!(main.c|*/*)'
	'module/linux/callers/*'
	'module/linux/tables/*'
	'module/linux/stacks/*'
	'module/linux/durations/*'
	'module/linux/!(io)/*'
	'module/linux/io/*'
	'module/linux/main.c'
	'userspace/gcc-plugin/*'
	userspace/lib/{base,format,capture,select,profile,analysis,write,target,net}'/*'
	'userspace/cli/!(*/*)'
	'userspace/cli/*/*'
)

declare -A layer_of

find_layer() {
	local index

	for index in "${!layers[@]}"; do
		# shellcheck disable=SC2053 # it is a pattern
		if [[ $1 == ${layers[index]} ]]; then
			layer_of[$1]=$index
			return
		fi
	done
	echo "$1: no layer has this folder; add it to $0" >&2
	exit 1
}

# Prints each file, and each file of the tree that it includes.
list_includes() {
	local file quote name folder

	grep -HE '^#\s*include' "${files[@]}" | sed -E 's/:#\s*include\s*(["<])([^">]*).*/ \1 \2/' |
		while read -r file quote name; do
			for folder in "${file%/*}" include userspace module module/{core,linux}; do
				[[ $quote == '"' || $folder != "${file%/*}" ]] || continue
				if [ -f "$folder/$name" ]; then
					echo "$file $(realpath -s --relative-to=. "$folder/$name")"
					break
				fi
			done
		done
}

mapfile -t files < <(find include module userspace -name '*.[ch]' -o -name '*.cc')
for file in "${files[@]}"; do
	find_layer "$file"
done
includes=$(list_includes)

status=0
while read -r file header; do
	own=${layer_of[$file]} other=${layer_of[$header]}
	if ((other > own)); then
		echo "$file includes $header, which is in a higher layer" >&2
		status=1
	elif ((other == own && own > 1)) && [ "${file%/*}" != "${header%/*}" ]; then
		echo "$file includes $header, which is in another folder of its layer" >&2
		status=1
	fi
done <<<"$includes"
tsort <<<"$includes" >/dev/null || status=1
exit $status
