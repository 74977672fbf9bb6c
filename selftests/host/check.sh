#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# check on real builds, and the flow solver behind it, judged by gcov and llvm-cov.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=selftests/compilers.sh
. "$root/selftests/compilers.sh"

solver=(base/{alloc,array,bytes,diagnostics,files,message,paths,progress,set} analysis/check_object
	format/{compiler,flow,gcda,gcno,gcov_file,line_counts,line_loops})

# printer CC FLAG...: ./print, with the solver compiled by CC. The solver is its own sample.
printer() {
	local sources=("$root/selftests/programs/print_coverage.c") name

	for name in "${solver[@]}"; do
		sources+=("$root/userspace/lib/$name.c")
	done
	"$@" -f{function,data}-sections -D_GNU_SOURCE -I"$root"/{include,module,userspace} -c "${sources[@]}"
	"$@" -Wl,--gc-sections -o print ./*.o
}

# sieve CC FLAG...: builds and runs it with the compiler's own runtime
sieve() {
	cp "$root"/selftests/programs/sieve/* .
	"$@" --coverage -c main.c sieve.c limit.c
	"$@" --coverage -o program main.o sieve.o limit.o
	${emulator-} ./program
}

setup() {
	mkdir runtime tree files sanitized
	(cd sanitized && printer gcc -fsanitize=address,undefined -fno-sanitize-recover=all)
	(cd files && sieve gcc)
	(cd runtime && gcc -c -I"$root/include" -I"$root"/module/{core,ports/hosted} \
		"$root"/module/{core,ports/hosted}/*.c "$root/selftests/programs/dump_at_exit.c")
	cd tree
	cp "$root"/selftests/programs/sieve/* .
	gcc --coverage -fprofile-info-section=profbuf_objects -c main.c sieve.c limit.c
	gcc -o program ./*.o ../runtime/*.o
	./program >../one.pbuf
}

# same_as_gcov GCOV FILE...
same_as_gcov() {
	local gcov=$1 file

	shift
	for file; do
		"$gcov" --json-format --branch-probabilities --stdout "$file"
	done | jq -r '.files[] | .file as $file |
		(.functions[] | "\($file) \(.name) \(.execution_count)"),
		(.lines[] | [$file, .line_number, .count, .branches[].count] | join(" "))' |
		sort >expected
	expect_match expected ' [0-9]+ [1-9][0-9]* [1-9][0-9]* [1-9][0-9]*$'
	"$shared/sanitized/print" "$@" | sort | diff expected -
	profbuf check --strict "$@"
}

# kinds: the differences in the file stdout
kinds() {
	jq -r '[.objects[].differences[] | "\(.kind):\(.function)"] | sort | join(" ")' stdout
}

# counters_at FILE: the offset of the first function's counters
counters_at() {
	echo $(($(xxd -p -c 4 "$1" | grep -n -m 1 '^0000a101$' | cut -d : -f 1) * 4 + 4))
}

test_real_code_is_counted_as_by_gcov() {
	local number level=0

	for number in "${releases[@]}"; do
		use_gcc "$number"
		rm -f ./*.gcda
		printer "$gcc" --coverage "-O$level"
		DAMAGE=1 ./print "$shared/files/main.gcda" >/dev/null
		./print "$shared/files/sieve.gcda" >/dev/null
		same_as_gcov "$gcov" ./*.gcda
		level=2
	done
}

test_odd_lines_are_counted_as_by_gcov() {
	cat >odd.c <<-'EOF'
		#include <setjmp.h>
		#define TWO(a, b) int a(int x) { return x & 1 ? 3 : x; } int b(int x) { return x > 4 && x < 9; }
		TWO(one, two)
		static jmp_buf back;
		static void leave(int i) { if (i % 3) longjmp(back, 1); }
		int main(void)
		{
			volatile int n = 0, k;
			for (int i = 0; i < 9; i++) for (int j = 0; j < i; j++) { if (j & 1) continue; n += one(j); }
			for (k = 0; k < 20; k++)
				switch (k % 5) { case 0: n += two(k); case 1: break; default: if (!setjmp(back)) leave(k); }
			return 0;
		}
	EOF
	gcc --coverage -o odd odd.c
	./odd
	same_as_gcov gcov odd.gcda
}

test_clang_is_counted_as_by_llvm_cov() {
	local version

	for version in '408*' 'B11*'; do
		rm -f ./*.gcda
		sieve clang -Xclang "-coverage-version=$version"
		profbuf check --strict .
		llvm-cov gcov -t -b -c sieve.gcda | awk -F '[: ]+' '
			/^ *[0-9#]+:/ { printf "%ssieve.c %d %d", end, $3, $2; end = "\n" }
			/^branch/ { printf " %d", $4 }
			END { print "" }' >expected
		expect_match expected ' 1229$'
		"$shared/sanitized/print" sieve.gcda | grep '^sieve.c [0-9]' | diff expected -
	done
}

test_big_endian_files() {
	emulator=qemu-s390x sieve s390x-linux-gnu-gcc -static
	expect_equal "the magic" "$(head -c 4 sieve.gcda)" gcda
	same_as_gcov s390x-linux-gnu-gcov sieve.gcda

	# Only Clang writes a .gcno in the target's order.
	rm ./*.gcda
	sieve clang
	"$shared/sanitized/print" sieve.gcda >expected
	clang --target=powerpc64-linux-gnu -ffreestanding --coverage -c sieve.c
	expect_equal "the magic" "$(head -c 4 sieve.gcno)" gcno
	"$shared/sanitized/print" sieve.gcda | diff expected -
}

test_a_capture_matches_its_build() {
	expect_exit 0 profbuf check --strict <"$shared/one.pbuf"
	expect_match stdout '^objects: 2 match, 0 differ, 0 not checked; functions compared: 4$'
	cp -r "$shared/tree" moved
	profbuf extract -o out "$shared/one.pbuf"
	find out -name '*.gcno' -delete
	expect_exit 0 profbuf check --json --strict "$shared/one.pbuf" out --build-dir moved
	expect_equal "the .gcno files" "$(jq -r '[.objects[] | select(.matches).gcno] | join(" ")' stdout)" \
		"moved/main.gcno moved/sieve.gcno moved/main.gcno moved/sieve.gcno"

	rm moved/main.gcno
	expect_exit 0 profbuf check "$shared/one.pbuf" --build-dir moved
	expect_match stderr 'warning: .*/main.gcno is missing from moved'
	expect_exit 3 profbuf check --strict "$shared/one.pbuf" --build-dir moved
	expect_exit 0 profbuf check --strict out
	mkdir alone
	cp "out/gcda$shared/tree/main.gcda" alone
	expect_exit 1 profbuf check alone
	expect_exit 1 profbuf check out --build-dir nowhere
	expect_exit 2 profbuf check --build-dir
}

test_a_stale_build() {
	cp "$shared"/tree/*.{c,h,gcno} .
	gcc --coverage -c sieve.c
	expect_exit 3 profbuf check "$shared/one.pbuf" --build-dir .
	expect_match stdout "stamp $(xxd -e -s 8 -l 4 sieve.gcno | cut -c 11-18) in the .gcno, $(
		xxd -e -s 8 -l 4 "$shared/tree/sieve.gcno" | cut -c 11-18) in the profile"
	expect_match stdout '1 match, 1 differ'
}

# With a seed the stamp stays, and only the functions can tell.
test_edited_functions_are_named() {
	sieve gcc -frandom-seed=1
	sed -i 's/number <= 100/& \&\& number != 50/; s/never_called/renamed/' sieve.c
	mv sieve.gcda kept # or GCC removes it
	gcc --coverage -frandom-seed=1 -c sieve.c
	mv kept sieve.gcda
	expect_exit 3 profbuf check --json .
	expect_equal "what differs" "$(kinds)" \
		"counters:count_primes graph_checksum:count_primes only_in_gcno:renamed only_in_profile:null"
	expect_exit 3 profbuf check sieve.gcda
	expect_match stdout 'sieve.c:19: count_primes: number of counters [0-9]+ in the .gcno, [0-9]+ in'
}

test_a_changed_counter() {
	local at

	cp "$shared"/files/sieve.{c,gcda,gcno} .
	at=$(counters_at sieve.gcda)
	printf '\1' | dd of=sieve.gcda bs=1 seek=$((at + 2 * 8 + 3)) conv=notrunc
	expect_exit 3 profbuf check --json sieve.gcda
	expect_equal "what differs" "$(kinds)" flow:count_primes
	gcov -t -b -c sieve.gcda >listing
	expect_match listing "taken $(jq -r '.objects[].differences[].profile' stdout)"

	printf '\200' | dd of=sieve.gcda bs=1 seek=$((at + 7)) conv=notrunc
	expect_exit 3 profbuf check sieve.gcda
	expect_match stdout 'count_primes: .*overwritten'
}

# The first counters are read before a second run, and the rest after it.
test_a_torn_snapshot() {
	local size

	sieve gcc
	cp sieve.gcda before
	for _ in {1..60}; do
		./program
	done
	profbuf check sieve.gcda
	size=$(($(counters_at before) + 3 * 8))
	dd if=before of=sieve.gcda bs="$size" count=1 conv=notrunc
	expect_exit 3 profbuf check sieve.gcda
	expect_match stdout 'count_primes: block [0-9]+ has a derived count of -[0-9]+; the snapshot is torn'
}

test_calls_in_progress_are_no_fault() {
	cat >inside.c <<-'EOF'
		#include <stdlib.h>
		void __gcov_reset(void);
		void restart(int i) { if (i == 3) __gcov_reset(); }
		void stop(int i) { if (i == 7) exit(0); }
		int first(void) { for (int i = 0; i < 5; i++) restart(i); return 0; }
		int main(void) { for (int i = first(); i < 9; i++) stop(i); return 1; }
	EOF
	gcc --coverage -o inside inside.c
	./inside
	expect_exit 0 profbuf check --strict --json inside.gcda
	expect_equal "what is noted" "$(kinds)" "returns:first returns:main returns:restart"
	same_as_gcov gcov inside.gcda
}

test_a_negative_count_from_clang_is_a_warning() {
	local at

	sieve clang
	# Here the two counters of never_called come first, then 28 bytes of tags.
	at=$(($(counters_at sieve.gcda) + 2 * 8 + 28 + 2 * 8))
	printf '\1' | dd of=sieve.gcda bs=1 seek=$((at + 2)) conv=notrunc
	expect_exit 0 profbuf check sieve.gcda
	expect_match stdout 'warning: sieve.c:[0-9]+: count_primes: .* tasks inside a call'
	expect_exit 3 profbuf check --strict sieve.gcda
	printf '\1' | dd of=sieve.gcda bs=1 seek=$((at + 3)) conv=notrunc
	expect_exit 3 profbuf check sieve.gcda
}

test_cut_and_garbage_files() {
	local kind

	for kind in gcda gcno; do
		cp "$shared"/files/{main,sieve}.gc{da,no} .
		truncate -s -9 "sieve.$kind"
		expect_exit 3 profbuf check .
		expect_match stderr "sieve.$kind: it is cut short"
		expect_match stdout '1 match, 1 differ, 0 not checked; functions compared: 3'
		seq 1000 >"sieve.$kind"
		expect_exit 3 profbuf check . --build-dir .
		expect_match stderr "sieve.$kind: it is not a .$kind file"
		expect_exit 1 profbuf check sieve.gcda
	done
	printf '*99B' | dd of=main.gcda bs=1 seek=4 conv=notrunc
	expect_exit 1 profbuf check main.gcda
	expect_match stderr 'from GCC 19.9'
	expect_exit 1 profbuf check absent.gcda "$shared/files"
	head -c -9 "$shared/one.pbuf" >cut.pbuf
	expect_exit 3 profbuf check cut.pbuf
}

test_any_damage_is_safe() {
	DAMAGE=1 "$shared/sanitized/print" "$shared/files/sieve.gcda" >stdout
	expect_match stdout '^sieve.c count_primes 1$'
}

run_tests "$@"
