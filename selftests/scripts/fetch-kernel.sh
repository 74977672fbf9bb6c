#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# fetch-kernel.sh KERNEL [source | archive | env]: runs userspace/vm/fetch-kernel.sh.
# With "source", it asks for all the parts of the kernel's tree that the tests need.

source_parts=(
	fs/fat
	include/linux/{lz4,zconf,zlib,zutil}.h
	lib/{lz4,zlib_deflate,zlib_inflate}
	scripts/checkpatch.pl
	scripts/const_structs.checkpatch
	scripts/spelling.txt
	tools/testing/selftests/{kselftest,run_kselftest.sh}
	tools/testing/selftests/kselftest.h
	tools/testing/selftests/kselftest_harness.h
)

[ "${2-}" != source ] || set -- "$@" "${source_parts[@]}"
exec "$(dirname "$0")/../../userspace/vm/fetch-kernel.sh" "$@"
