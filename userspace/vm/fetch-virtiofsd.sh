#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks the virtiofsd of Debian's stable release into the user's cache, unless it is there,
# and prints the program's path. It brings its own libraries, so that it runs on Debian 12 too.

# shellcheck disable=SC2031 # provide() sets target in the subshell that calls this function
# shellcheck source=userspace/vm/debian.sh
source "$(dirname "$0")/debian.sh"

make_virtiofsd() {
	local loader

	use_suite stable
	# shellcheck disable=SC2046 # they are words
	unpack . virtiofsd $(dependencies virtiofsd '^lib')
	loader=$target/$(compgen -G "usr/lib/$(uname -m)-linux-gnu/ld-linux*")
	printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' \
		"$loader" "${loader%/*}" "$target/usr/libexec/virtiofsd" >virtiofsd
	chmod +x virtiofsd
}

folder=$(provide programs/virtiofsd make_virtiofsd virtiofsd)
echo "$folder/virtiofsd"
