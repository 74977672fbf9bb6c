# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Reads value profiles with GCC's own gcov-dump.

# profile_of FOLDER FUNCTION KIND: the function's counters of that kind, on one line
profile_of() {
	local gcda

	gcda=$(find "$1/gcda" -name '*.gcda')
	"${gcov_dump:-gcov-dump}" -l "$gcda" | cut -d : -f 2- |
		awk -v ident="ident=$(ident_of "$1" "$2")," -v kind="COUNTERS $3 " '
			/FUNCTION/ { inside = index($0, ident); wanted = 0; next }
			/COUNTERS/ { wanted = inside && index($0, kind); next }
			wanted { sub(/^[^:]*:/, ""); print }' | xargs
}

# ident_of FOLDER FUNCTION: GCC's number for it, by which indirect calls name it too
ident_of() {
	find "$1/gcda" -name '*.gcno' -exec "${gcov_dump:-gcov-dump}" {} + |
		sed -n "s/.*FUNCTION ident=\([0-9]*\),.*\`$2'.*/\1/p" | grep .
}
