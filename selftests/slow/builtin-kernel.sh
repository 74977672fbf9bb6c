#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A kernel with profbuf built in, which covers fs/ and lib/ from boot on.

read -r version _ <<<"${KERNELS:-default}"
kernel=$("$(dirname "$0")/../scripts/build-kernel.sh" "$version" builtin) || exit
KERNEL=$kernel/vmlinuz KDIR=$kernel/build

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

in_guest() {
	insmod binfmt_misc.ko
	insmod pbtest.ko
	act calls 30000 0 &
	act calls 20000 1
	wait $!
	cat /proc/filesystems >out/filesystems
	cat /sys/kernel/uevent_seqnum >out/uevents
	keep booted

	profbuf reset
	for _ in $(seq 37); do
		cat /proc/filesystems >/dev/null
	done
	keep reset
}

setup() {
	MAKEFLAGS='' make -s -C "$root" O="$build" KDIR="$KDIR" pbtest-coverage
	boot --file "$pbtest_coverage/pbtest.ko" --file "$KDIR/fs/binfmt_misc.ko"
}

# expect_line OBJECT TEXT COUNT: gcov's count of the line that has TEXT
expect_line() {
	local gcda=$PWD/out/gcda$KDIR/$1.gcda hits

	hits=$(cd "$KDIR" && gcov --stdout "$gcda" |
		awk -F : -v text="$2" 'index($0, text) && $1 !~ /-$/ { sub(/#####/, 0, $1); print $1 + 0 }')
	expect_equal "gcov's count of '$2'" "$hits" "$3"
}

# The kernel keeps both of these numbers itself, and most of them are from before profbuf started.
test_counts_are_exact_from_boot_on() {
	extract booted
	expect_line fs/filesystems 'int register_filesystem(' "$(wc -l <"$shared/filesystems")"
	expect_line lib/kobject_uevent 'add_uevent_var(env, "SEQNUM=%llu", ++' "$(cat "$shared/uevents")"
}

test_init_functions_are_counted() {
	extract booted
	expect_line fs/dcache 'void __init vfs_caches_init_early(void)' 1
	expect_line lib/radix-tree 'void __init radix_tree_init(void)' 1
}

test_a_reset_starts_from_zero() {
	extract reset
	expect_line fs/dcache 'void __init vfs_caches_init_early(void)' 0
	expect_line fs/filesystems 'static int filesystems_proc_show(' 37
}

test_only_chosen_code_is_covered() {
	extract booted
	(cd "out/gcda$KDIR" && find . -name '*.gcda') >covered
	expect_match covered '^./fs/proc/base.gcda$'
	expect_match covered '^./lib/vsprintf.gcda$'
	expect_match covered '^./arch/x86/entry/common.gcda$'
	expect_no_match covered '^./(fs|lib|arch/x86/entry)/|^./arch/x86/realmode/init.gcda$' -v
	expect_no_match covered '^./lib/(decompress|zlib_inflate/)'
}

test_gcov_profile_n_is_honoured() {
	expect_match "$KDIR/arch/x86/entry/vdso/Makefile" '^GCOV_PROFILE := n'
	[ -f "$KDIR/arch/x86/entry/vdso/vma.o" ] || fail "the folder has no built-in code"
	extract booted
	expect_equal "what is covered of it" "$(find out/gcda -path '*/vdso/*')" ""
}

test_noinstr_code_has_no_counters() {
	nm "$KDIR/arch/x86/entry/common.o" >symbols
	expect_match symbols ' T do_syscall_64$'
	expect_match symbols ' __profbuf_counters$'
	gcov-dump "$KDIR/arch/x86/entry/common.gcno" >functions
	expect_match functions 'FUNCTION ident='
	expect_no_match functions do_syscall_64
}

test_modules_are_covered_too() {
	extract booted
	expect_line fs/binfmt_misc 'static int __init init_misc_binfmt(void)' 1
	expect_hits target 50000
}

test_vmlinux_has_its_build_id() {
	expect_equal "the build id" "$(status_of booted '.images[] | select(.name == "vmlinux").build_id')" \
		"$(readelf -n "$KDIR/vmlinux" | sed -n 's/.*Build ID: //p' | grep .)"
}

test_no_instrumented_module_loads_if_profbuf_cannot_start() {
	expect_exit 1 profbuf vm --kernel "$KERNEL" --timeout 300 --append profbuf.slots=3 \
		--file "$pbtest_coverage/pbtest.ko" -- sh -c 'insmod pbtest.ko || { dmesg; false; }'
	expect_match stdout 'pbtest: it is instrumented, and profbuf failed to start'
}

# This stops make before it changes any object.
test_a_wrong_path_is_refused() {
	expect_exit 2 env MAKEFLAGS= make -s -C "$KDIR" CONFIG_PROFBUF_INCLUDE='fs lbi' fs/open.o
	expect_match stderr "'lbi' in CONFIG_PROFBUF_INCLUDE matches nothing"
}

test_adding_is_idempotent_and_reversible() {
	local add=$root/module/kbuild/add-to-kernel.sh

	mkdir "a tree"
	(cd "$KDIR" && cp --parents Kbuild Kconfig init/main.c scripts/Makefile.lib "$OLDPWD/a tree")
	"$add" --remove "a tree"
	expect_no_match "a tree" profbuf -r
	cp -R "a tree" clean
	"$add" "a tree"
	cp -R "a tree" added
	touch "a tree/profbuf/module/linux/from_an_older_copy.c"
	"$add" "a tree"
	diff -r added "a tree"
	"$add" --remove "a tree"
	diff -r clean "a tree"
	expect_exit 1 "$add" clean/init
	expect_match stderr 'is not the source of Linux'
}

run_tests "$@"
