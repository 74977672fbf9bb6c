#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "profbuf vm" carries into a guest and out of it.
# shellcheck disable=SC2016 # the guest's shell expands these

# shellcheck source=selftests/modules/lib.sh
source "$(dirname "$0")/../modules/lib.sh"

test_carries_files_arguments_output_and_status() {
	local awkward=$'it\'s "$HOME" *\\\n\e[0m'

	mkdir "a, b"
	head -c 4000000 /dev/urandom >"a, b/data"
	echo 'int main(void) { return __builtin_puts("dynamic") < 0; }' |
		"${CROSS_COMPILE-}gcc" -x c -o "a, b/program" - -Wl,--no-as-needed -lm
	gzip -c "$kernel_out/pbcalls/pbsites.ko" >pbsites.ko.gz
	zstd -q "$pbtest_plain/pbtest.ko" -o pbtest.ko.zst
	expect_exit 42 profbuf vm --kernel "$KERNEL" --guest busybox --file "a, b" --module vfat --module loop \
		--module pbsites.ko.gz --module pbtest.ko.zst --env "AWKWARD=$awkward" \
		--append loop.max_loop=3 -o "-r, s" -- sh -ec '
			cat "a, b/data"
			printf %s "$1" >/dev/stderr
			[ "$AWKWARD" = "$1" ]
			cp "a, b/data" /proc/modules /sys/module/loop/parameters/max_loop out/
			"a, b/program" >out/greeting
			echo "from the guest" >/dev/kmsg
			setsid sleep 1000 &
			exit 42' sh "$awkward"
	cmp stdout "a, b/data"
	expect_equal "standard error" "$(cat stderr)" "$awkward"

	cd "./-r, s"
	cmp data "../a, b/data"
	expect_match modules '^fat .* vfat,'
	expect_match modules '^pbsites '
	expect_match modules '^pbtest '
	expect_equal max_loop "$(cat max_loop)" 3
	expect_match greeting '^dynamic$'
	expect_match console.log 'from the guest$'
	test -s capture.pbuf
}

# Two programs in a collection, as "make install" in the kernel's selftests would leave them.
install_kselftest() {
	local source

	source=$("$root/selftests/scripts/fetch-kernel.sh" default source)
	mkdir -p suite/drivers/pb
	cp -R "$source"/tools/testing/selftests/{kselftest,run_kselftest.sh} suite/
	printf '#!/bin/sh\ntimeout --foreground 100 true\n' | install /dev/stdin suite/drivers/pb/nested.sh
	printf '#!/bin/sh\nmodprobe -r pbtest && modprobe pbtest\n' | install /dev/stdin suite/drivers/pb/reload.sh
	printf 'drivers/pb:%s\n' nested.sh reload.sh >suite/kselftest-list.txt
	echo timeout=300 >suite/drivers/pb/settings
}

test_runs_among_the_files_of_the_host() {
	mkdir -p "a, b/out" elsewhere
	echo given >elsewhere/given
	install_kselftest
	cd "a, b"
	echo original | tee kept removed out/old >image
	truncate -s 1M image
	cat >test.sh <<-'EOF'
		#!/bin/bash -ex
		[[ $PWD == "$1" && $(<given) == given && $SET == "a 'b'" && $PASSED == yes && ! -v SECRET ]]
		ip -json link >out/links
		unshare --user true
		echo changed >kept
		rm removed
		echo result >run/result

		# Root can go round the overlay, but not round the host.
		mount -t virtiofs host /mnt
		mount -o remount,rw /mnt
		[[ $(<"/mnt$PWD/kept") == original ]]
		{ echo changed >"/mnt$PWD/kept" || touch "/mnt$PWD/new" || true; } 2>out/refusals

		read -r line </dev/vdb
		[[ $line == original ]]
		echo changed | dd of=/dev/vdb conv=fsync
		busybox mkdosfs /dev/vda
		mount -t vfat /dev/vda /mnt
		modprobe -r loop pbtest
		[[ $(</sys/module/profbuf/refcnt) == 0 ]]
		modprobe -a loop pbtest
		cp /proc/modules /sys/module/loop/parameters/max_{loop,part} /sys/block/vda/size out/
		../suite/run_kselftest.sh >out/kselftest
		exit 42
	EOF
	PASSED=yes SECRET=yes expect_exit 42 profbuf vm --kernel "$KERNEL" --guest host --timeout 400 -o run \
		--module "$pbtest_coverage/pbtest.ko" --module 'loop max_loop=3 max_part=7' --label-tests \
		--file ../elsewhere/given --env "SET=a 'b'" --env PASSED --disk 8M --disk image -- ./test.sh "$(pwd -P)"

	expect_equal "the host's files" "$(cat kept removed out/old; head -n 1 image)" "$(printf 'original\n%.0s' 1 2 3 4)"
	test ! -e new -a ! -e given -a ! -e out/links
	expect_equal "the refusals" "$(grep -c 'Read-only file system' run/refusals)" 2
	expect_equal "the first link" "$(jq -r '.[0].ifname' run/links)" lo
	expect_equal "the values" "$(cat run/{result,max_loop,max_part,size} | xargs)" "result 3 7 16384"
	expect_match run/modules '^vfat '
	expect_equal "the programs that passed" "$(grep -c '^ok ' run/kselftest)" 2

	profbuf extract --strict --split -o split run/capture.pbuf
	expect_equal "the labels" "$(cat split/drivers*/label | grep -o 'drivers/pb:[a-z]*\.sh' | xargs)" \
		"drivers/pb:nested.sh drivers/pb:reload.sh"
	# The module left in test.sh, in reload.sh, and once more before the last snapshot.
	profbuf extract --strict -o all run/capture.pbuf
	annotate pbtest all >all.gcov
	expect_match all.gcov '^function pbtest_exit called 3 '
	annotate pbtest split/drivers_pb_reload_sh >reload.gcov
	expect_match reload.gcov '^function pbtest_exit called 1 '
}

if [ "${CROSS_COMPILE-}" ] || ! grep -q '^CONFIG_VIRTIO_FS=' "$KDIR/include/config/auto.conf"; then
	leave_out "this kernel cannot run the host's programs" runs_among_the_files_of_the_host
fi

run_tests "$@"
