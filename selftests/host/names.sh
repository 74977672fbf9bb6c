#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and paths as people type them and as compilers record them, and what a command
# may write over. The programs run on the hosted port.

# shellcheck source=selftests/ktap.sh
. "$(dirname "$0")/../ktap.sh"

includes=(-I"$root"/{include,module/core,module/ports/hosted})

# compile ARGUMENT...: with GCC's own counters
compile() {
	gcc --coverage -fprofile-info-section=profbuf_objects -finstrument-functions -c "$@"
}

# compile_direct ARGUMENT...: with the plugin's
compile_direct() {
	gcc -ftest-coverage -fprofile-abs-path -fprofile-info-section=profbuf_objects \
		-fplugin="$("$root/userspace/gcc-plugin/find.sh" "$build/plugins" gcc)" \
		-fplugin-arg-profbuf-count=atomic -c "$@"
}

# link OBJECT...: ./program
link() {
	gcc -pthread -Wl,--build-id -o program "$@" "$shared"/runtime/*.o
}

sources() {
	mkdir -p app lib
	cat >app/job.c <<-'EOF'
		int add(int n);
		int sum;
		void job(int n)
		{
			if (n > 1)
				sum += 1;
			sum += add(n);
			if (n > 1) {
				sum += 2;
				/* no code */
				sum += 3;
			}
		}
	EOF
	cat >lib/add.c <<-'EOF'
		void spend(int nanoseconds); static int twice(int n)
		{
			return 2 * n;
		}
		int add(int n)
		{
			spend(1); return twice(n) + 1;
		}
	EOF
}

setup() {
	mkdir runtime
	(cd runtime && gcc -c "${includes[@]}" "$root"/module/{core,ports/hosted}/*.c \
		"$root/selftests/programs/report_main.c")
	sources
	compile app/job.c -o app/job.o
	compile lib/add.c -o lib/add.o
	link app/job.o lib/add.o
	./program my_drv 1 one 2 two >run.pbuf
}

report() {
	profbuf report --elf "$shared/program" "$@" "$shared/run.pbuf"
}

# files FOLDER: the names of the .gcda and .gcno files under it
files() {
	find "$1" -name '*.gc*' -printf '%f\n' | sort | xargs
}

# expect_adds FOLDER COUNT: gcov's count of the calls of add()
expect_adds() {
	expect_equal "the calls of add() in $1" "$(find "$1" -name '*add.gcda' -exec gcov -j -t {} + |
		jq '.files[].functions[] | select(.name == "add").execution_count')" "$2"
}

test_an_image_is_its_name_or_its_file() {
	for word in my_drv my-drv my-drv.ko /lib/modules/extra/my_drv.ko.xz my-drv.ko.zst; do
		expect_equal "the image of $word" \
			"$(profbuf inspect --json --image $word "$shared/run.pbuf" | jq -r '.images[].name')" my_drv
	done
	for word in my my_drv2 my.drv .ko; do
		expect_exit 1 profbuf inspect --image $word "$shared/run.pbuf"
	done
}

# chosen_by_make GLOB: the sources that a build would instrument
chosen_by_make() {
	make -s -C "$shared" -f "$root/module/glob.mk" -f - PROFBUF_INCLUDE="$1" app/job.chosen lib/add.chosen <<-'EOF'
		%.chosen: %.c; @$(if $(profbuf-globs-choose),echo $(abspath $<),:)
	EOF
}

test_report_takes_the_globs_that_a_build_takes() {
	for word in lib/add.c add.c ./lib/add.c 'lib/*' '*/lib/a?d.[ch]' "$shared/lib/add.c"; do
		expect_equal "what make chose by $word" "$(chosen_by_make "$word")" "$shared/lib/add.c"
		expect_equal "what report chose by $word" \
			"$(report --json --include "$word" | jq -r '.coverage.images[].files[].path')" "$shared/lib/add.c"
	done
	for word in dd.c ib/add.c lib; do
		expect_equal "what make chose by $word" "$(chosen_by_make $word)" ""
		expect_exit 1 report --include job.c --include $word
		expect_match stderr "no source matches '$word'"
	done
}

test_a_function_is_taken_in_any_printed_form() {
	for word in twice 'tw*' twice@my_drv twice@my-drv twice@; do
		expect_equal "the functions of $word" "$(report --function "$word" | awk '/%/ { print $NF }')" twice
	done
	expect_equal "two functions" "$(report --function add --function job | awk '/%/ { print $NF }' | xargs)" "add job"

	objcopy --redefine-sym add=twice "$shared/program" program
	profbuf report --elf program --function twice "$shared/run.pbuf" | awk '/%/ { print $NF }' >shown
	expect_equal "the functions of one name" "$(grep -c '^twice@my_drv+0x' shown)" 2
	expect_equal "one of them" "$(profbuf report --elf program --function "$(sed 1q shown)" "$shared/run.pbuf" |
		awk '/%/ { print $NF }')" "$(sed 1q shown)"
}

test_an_option_that_matches_nothing_is_an_error() {
	local command words

	mkdir empty
	for command in "extract -o out" report check "export --format json"; do
		read -ra words <<<"$command"
		expect_exit 1 profbuf "${words[@]}" --build-dir absent "$shared/run.pbuf"
		expect_match stderr 'cannot use --build-dir absent'
		expect_exit 1 profbuf "${words[@]}" --build-dir empty "$shared/run.pbuf"
		expect_match stderr 'holds the .gcno of no object'
		expect_exit 1 profbuf "${words[@]}" --remap /absent=/x "$shared/run.pbuf"
		expect_match stderr "no object's path starts with '/absent'"
	done
	expect_equal "the files" "$(files out)" ""
	expect_exit 1 report --function add --function add@other
	expect_match stderr "no recorded function or timer matches 'add@other'"
	expect_exit 1 report --function absent --diff one two
	expect_exit 2 profbuf check --image my_drv "$shared/lib"
}

test_build_names_a_glob_that_matches_nothing() {
	# shellcheck disable=SC2016 # make expands it
	echo '%.chosen: %.c; @: $(profbuf-globs-choose)' >rules.mk
	set -- make -s -C "$shared" -f "$PWD/rules.mk" app/job.chosen lib/add.chosen
	export TMPDIR=$PWD
	expect_exit 0 profbuf build --coverage --include job.c --exclude 'lib/*' -- "$@"
	expect_exit 1 profbuf build --coverage --include job.c --include jb.c --exclude ad.c -- "$@"
	expect_equal "the globs named" "$(grep -o -- '--.*' stderr | xargs)" "--include jb.c --exclude ad.c"
	expect_exit 7 profbuf build --coverage --include jb.c -- sh -c 'exit 7'
	expect_exit 0 profbuf build --coverage --include jb.c -- true
	expect_equal "the files left" "$(echo ./*)" "./rules.mk ./stderr ./stdout"
}

test_no_option_replaces_an_earlier_value() {
	local command words

	for command in "extract -o a --output b" "report -n 1 --limit=2" "export --format json --format pprof" \
		"run -l a -l b true" "stream --to a --to b" "vm --kernel a --kernel b true" "start --rate 1 --rate 2"; do
		read -ra words <<<"$command"
		expect_exit 2 profbuf "${words[@]}"
		expect_match stderr 'takes one value, and was given'
	done
	expect_exit 2 report --all -n 1
	expect_exit 0 report -n 1 -n 1
}

test_format_characters_are_escaped() {
	local label=$'a\xe2\x80\xaeb\xe2\x81\xa6\xe2\x80\x8b\xef\xbb\xbfé'
	local shown='a\xe2\x80\xaeb\xe2\x81\xa6\xe2\x80\x8b\xef\xbb\xbfé'

	"$shared/program" "$label" 1 "$label" >odd.pbuf
	profbuf inspect odd.pbuf >inspect.out
	profbuf report --label "$shown" --image "$shown" odd.pbuf >text.out
	profbuf report --html --label "$label" odd.pbuf >page.out
	profbuf export --format callgrind odd.pbuf >callgrind.out
	for file in *.out; do
		grep -qF "$shown" "$file"
		expect_exit 1 grep -P '\p{Cf}' "$file"
	done
}

test_a_range_holds_only_lines_that_changed() {
	report --diff one two >shown
	expect_match shown 'gain  lines 6, 9-11$'
}

test_every_build_dir_is_searched() {
	mkdir -p first second/deep/er
	cp "$shared/app/job.gcno" first
	cp "$shared/lib/add.gcno" second/deep/er
	profbuf extract --strict -o out --build-dir first --build-dir second "$shared/run.pbuf"
	expect_equal "the files" "$(files out)" "add.gcda add.gcno job.gcda job.gcno"
	report --json --strict --build-dir first --build-dir second | diff - <(report --json)
}

test_the_gcno_is_found_whatever_the_flags() {
	local flags words compiler

	sources
	compile_direct app/job.c
	for flags in "-fprofile-dir=/data -o lib/add.o" "-fprofile-dir=/data -o $PWD/lib/add.o" \
		"-fprofile-dir=data -o ../${PWD##*/}/lib/add.o" "-ffile-prefix-map=$PWD=. -o lib/add.o" \
		"-fprofile-dir=/data -fprofile-prefix-path=$PWD -o lib/add.o"; do
		read -ra words <<<"$flags"
		for compiler in compile compile_direct; do
			$compiler "${words[@]}" "$PWD/lib/add.c"
			link job.o lib/add.o
			./program app 1 1 1 >run.pbuf
			profbuf extract --strict -o out run.pbuf
			expect_adds out 3
			rm -rf moved && mkdir moved && cp -r job.gcno lib moved
			profbuf extract --strict --in-place --build-dir moved run.pbuf
			expect_adds moved 3
		done
	done
}

test_the_gcno_of_a_windows_build_is_found() {
	local path

	for path in 'C:\fw\lib\add.gcda' 'C:\fw/app\..\lib/add.gcda'; do
		NEW=$path perl -0777 -pe 's{/[^\0]*/lib/add\.gcda}{pack "a" . length $&, $ENV{NEW}}e' \
			"$shared/program" >program
		chmod +x program
		./program app 1 1 >run.pbuf
		profbuf extract --strict -o out --build-dir "$shared" run.pbuf
		expect_adds out/gcda/C:/fw/lib 2
		profbuf extract --strict -o out --remap "C:\\fw=$shared" run.pbuf
		expect_adds "out/gcda$shared" 2
	done
}

test_lcov_reads_the_others_of_a_missing_or_stale_gcno() {
	sources
	compile app/job.c
	compile lib/add.c
	link job.o add.o
	./program app 1 >run.pbuf
	compile -frandom-seed=another lib/add.c
	for status in 3 0; do
		expect_exit $status profbuf extract -o out run.pbuf
		expect_match stderr 'add\.gcno is (from another build|missing)'
		expect_equal "the files for lcov" "$(files out/gcda)" "job.gcda job.gcno"
		expect_equal "the files set apart" "$(files out/no-gcno)" add.gcda
		lcov -q -c -d out/gcda -o cov.info
		expect_match cov.info '^SF:.*/job\.c$'
		rm -f add.gcno
	done
}

# Kbuild names the object by its whole path, or from Linux 6.13 on compiles in the module's folder.
test_an_object_that_two_folders_share_adds_up() {
	local folder start

	sources
	compile_direct app/job.c
	mkdir pci usb
	for way in whole relative; do
		for folder in pci usb; do
			[ $way = whole ] && start=$PWD/$folder/ || start=
			(cd $folder && compile_direct "$start../lib/add.c" -o "$start../lib/add.o")
			link job.o lib/add.o
			./program $folder 1 >$folder.pbuf
		done
		profbuf extract --strict -o out pci.pbuf usb.pbuf
		expect_adds out 2
	done

	cp lib/add.c app
	compile_direct app/add.c -o lib/add.o
	expect_exit 3 profbuf extract -o out usb.pbuf
	expect_match stderr 'add.gcno is from another build'
}

refused() {
	expect_exit 1 profbuf "$@"
	expect_match stderr 'it is an input of this command'
}

# shellcheck disable=SC2094 # that is the mistake
test_no_command_writes_over_its_input() {
	mkdir in
	cp "$shared"/{run.pbuf,program,app/job.gcno,lib/add.gcno} in
	cp -r in before
	ln -s in/run.pbuf soft
	ln in/run.pbuf hard
	refused report --html -o in/run.pbuf in/run.pbuf
	refused report -o soft in/run.pbuf
	refused report -o in/run.pbuf hard
	refused report -o in/run.pbuf <in/run.pbuf
	refused report -o in/run.pbuf --diff "$shared/run.pbuf" soft
	refused report -o in/add.gcno --build-dir in soft
	refused report -o in/program --elf in/program soft
	refused export --format json -o in/program --elf in/program soft
	refused export --format pprof -o soft soft
	profbuf report soft >>in/run.pbuf 2>stderr && fail "report added to its input"
	expect_match stderr 'it is an input of this command'
	diff -r before in

	profbuf extract -o out soft
	cp soft out/gmon.out
	refused extract -o out out/gmon.out
	cmp soft out/gmon.out
	cp soft in/add.gcda
	refused extract --in-place --build-dir in in/add.gcda
	cmp soft in/add.gcda
	[ ! -e in/job.gcda ]
	refused vm -o in --file "$(cp soft in/capture.pbuf && echo in/capture.pbuf)" -- true
}

test_a_failed_extract_leaves_the_old_result() {
	profbuf extract -o out --label one "$shared/run.pbuf"

	# The last of the files is in the way of the next run, which changes those before it.
	rm out/gmon.out
	mkdir out/gmon.out
	cp -r out before
	expect_exit 1 profbuf extract -o out "$shared/run.pbuf"
	diff -r before out
	expect_exit 1 profbuf extract -o out --build-dir "$shared" --remap "$shared=/new" "$shared/run.pbuf"
	diff -r before out
	rmdir out/gmon.out
	profbuf extract -o out "$shared/run.pbuf"
	profbuf extract -o fresh "$shared/run.pbuf"
	diff -r fresh out
}

test_firmware_builds_in_a_folder_with_a_space() {
	local cache=${XDG_CACHE_HOME:-$HOME/.cache} plugin

	# A copy of the plugin saves building it again.
	plugin=$(XDG_CACHE_HOME=$cache "$root/userspace/gcc-plugin/find.sh" "$build/plugins" gcc)
	export XDG_CACHE_HOME="$PWD/my cache"
	mkdir -p "$XDG_CACHE_HOME/profbuf/plugins" "my work/profbuf/userspace"
	cp -r "${plugin%/*}" "$XDG_CACHE_HOME/profbuf/plugins"
	cd "my work"
	cp -r "$root"/{include,module} profbuf
	cp -r "$root/userspace/gcc-plugin" profbuf/userspace
	sources
	cp "$root/selftests/programs/report_main.c" main.c
	cat >Makefile <<-'EOF'
		PROFBUF_COVERAGE = y
		PROFBUF_INCLUDE = lib/*
		include $(AT)profbuf/module/firmware/profbuf.mk
		program: main.o app/job.o lib/add.o $(PROFBUF_LIB); $(CC) $(PROFBUF_LDFLAGS) -o $@ $^
		%.o: %.c $(PROFBUF_CHOICE); $(CC) $(PROFBUF_FLAGS) -c -o $@ $<
	EOF
	cat >CMakeLists.txt <<-'EOF'
		cmake_minimum_required(VERSION 3.18)
		project(spaced C)
		add_subdirectory(profbuf/module/firmware profbuf)
		add_executable(program main.c app/job.c lib/add.c)
		profbuf_instrument(program COVERAGE INCLUDE ${GLOB})
	EOF
	expect_exit 0 make -s CC=gcc
	expect_equal "what make said" "$(cat stderr)" ""
	./program app 1 1 | profbuf extract --strict -o out
	expect_adds out 2
	expect_exit 2 make -s AT="${PWD// /\\ }/"
	expect_match stderr 'at a space'

	expect_exit 1 cmake -S . -B cmake -DGLOB=absent.c
	expect_match stderr 'INCLUDE absent.c matches none'
	cmake -S . -B cmake -DGLOB=./lib/add.c
	make -s -C cmake
	cmake/program app 1 1 1 | profbuf extract --strict -o out
	expect_equal "the files" "$(files out)" "add.c.gcda add.c.gcno"
}

run_tests "$@"
