#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-judges.sh [SUITE]: prints a folder for PATH that has lcov, genhtml and gcovr from a
# suite of Debian, by default unstable. The first call unpacks them in the user's cache.
#
# They are only Perl and Python, so the host's interpreters and libraries run them.

# shellcheck disable=SC2031 # provide() sets target in the subshell that calls this function
# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/../../userspace/vm/debian.sh"

make_judges() {
	local usr=$target/usr

	use_suite "$wanted"
	unpack . lcov gcovr
	# Left as they are, the scripts would run parts of the host's own releases.
	find usr/bin/{lcov,geninfo,genhtml} usr/{lib,share} -type f \( -path 'usr/bin/*' -o -name lcovutil.pm \) \
		-exec sed -i -E -e "s#([\"\`])/usr/(bin\"|lib/lcov|share/lcov)#\1$usr/\2#" \
		-e "s#^use lib \"[^\"]*/lib/lcov\"#&, \"$usr/share/perl5\"#" {} +
	sed -i "/^import sys\$/a sys.path.insert(0, \"$usr/lib/python3/dist-packages\")" usr/bin/gcovr
}

wanted=${1-unstable}
[[ $# -le 1 && $wanted =~ ^[a-z][a-z-]*$ ]] || die "usage: ${0##*/} [SUITE], such as stable"
folder=$(provide "judges/$wanted" make_judges usr/bin/{lcov,genhtml,gcovr})
echo "$folder/usr/bin"
