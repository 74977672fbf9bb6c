#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# profbuf.ko and an instrumented module build for both ends of the range of kernels.

# shellcheck source=selftests/modules/compile.sh
source "$(dirname "$0")/../modules/compile.sh"

test_the_oldest_kernel() {
	expect_clean_build 5.10
}

test_the_newest_kernel() {
	expect_clean_build newest
}

# As RHEL has it. A test of the version would define the function a second time.
test_a_backported_function_is_found() {
	cat >backport.h <<-'EOF'
		#include <linux/hrtimer.h>
		void hrtimer_setup(struct hrtimer *, enum hrtimer_restart (*)(struct hrtimer *), clockid_t,
				   enum hrtimer_mode);
	EOF
	use_kernel 5.10
	cp -R "$root"/{Kbuild,include,module} .
	echo "ccflags-y += -include \$(src)/backport.h" >>Kbuild
	make -s -C "$kdir" M="$PWD" module/linux/samples/samples.o
	nm module/linux/samples/samples.o >symbols
	expect_match symbols ' U hrtimer_setup$'
}

test_a_profile_serves_a_build_in_another_folder() {
	local make=(make -s CONFIG_DEBUG_INFO_BTF_MODULES= M="$PWD/source" MO="$PWD/objects")

	use_kernel newest
	cp -R "$root/selftests/modules/decide" source
	mkdir -p "trained/gcda$PWD/objects" "other/gcda$PWD/source"
	expect_exit 2 profbuf build --pgo-use other -- "${make[@]}" -C "$kdir"
	expect_match stderr "has no profile of anything built in $PWD/objects"
	expect_exit 0 profbuf build --pgo-use trained -- "${make[@]}" -C "$kdir"
	expect_match stderr "$PWD/trained/gcda$PWD/objects/+main.gcda.* not found"
}

test_doctor_asks_for_a_newer_compiler_than_gcc_10() {
	use_kernel 5.10
	expect_exit 0 profbuf doctor --kdir "$kdir"
	expect_match stdout "^warn +kernel's GCC +GCC 10 is too old"
	expect_match stdout '^ok +compiler +gcc is GCC'
}

test_doctor_finds_the_compiler_that_came_with_a_kernel() {
	use_kernel newest
	PATH=${kdir%/*}/bin:$PATH expect_exit 0 profbuf doctor --kdir "$kdir"
	expect_match stdout '^ok +compiler '
}

run_tests "$@"
