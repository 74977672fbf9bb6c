# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# The build of the Zephyr module. It turns the options in Kconfig into one call of
# profbuf_instrument(), and adds the code that starts the recording and sends it.
if(NOT CONFIG_PROFBUF)
	return()
endif()

function(profbuf_zephyr_refuse problem remedy)
	message(FATAL_ERROR "profbuf: ${problem}; ${remedy}")
endfunction()

if(NOT (CONFIG_ARM OR CONFIG_ARM64 OR CONFIG_RISCV))
	profbuf_zephyr_refuse("there is no port for Zephyr's architecture ${ARCH}" "use an Arm or RISC-V board")
elseif(CONFIG_USERSPACE)
	profbuf_zephyr_refuse("a thread in user mode would fault on profbuf's counters"
			      "set CONFIG_USERSPACE=n, and CONFIG_TEST_USERSPACE=n in a test")
elseif(CONFIG_COVERAGE OR CONFIG_INSTRUMENTATION)
	profbuf_zephyr_refuse("Zephyr's own instrumentation takes the same compiler hooks"
			      "turn off CONFIG_COVERAGE and CONFIG_INSTRUMENTATION")
elseif(CONFIG_CMAKE_LINKER_GENERATOR)
	profbuf_zephyr_refuse("a generated linker script has no place for profbuf's sections"
			      "set CONFIG_LD_LINKER_TEMPLATE=y")
elseif(CONFIG_PROFBUF_SAMPLES AND NOT (CONFIG_CPU_CORTEX_M OR CONFIG_RISCV))
	profbuf_zephyr_refuse("the module takes samples only on Cortex-M and RISC-V"
			      "turn off CONFIG_PROFBUF_SAMPLES")
elseif(CONFIG_PROFBUF_TASKS AND NOT CONFIG_MULTITHREADING)
	profbuf_zephyr_refuse("there are no threads to count" "turn off CONFIG_PROFBUF_TASKS")
elseif(NOT (CONFIG_CONSOLE OR CONFIG_PROFBUF_SHELL))
	message(WARNING "profbuf: there is no console to send the counts to; set CONFIG_CONSOLE=y, "
		"or read them with a debugger")
endif()

# Sets the result to one glob for each source file of the application. Its libraries are those
# that "app" links, and that neither Zephyr nor a module has defined.
function(profbuf_zephyr_app_globs result)
	set(paths "")
	profbuf_linked_targets(targets app)
	foreach(target IN LISTS targets)
		get_property(type TARGET ${target} PROPERTY TYPE)
		get_property(is_imported TARGET ${target} PROPERTY IMPORTED)
		if(NOT is_imported AND type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
			get_property(folder TARGET ${target} PROPERTY BINARY_DIR)
			file(RELATIVE_PATH folder "${CMAKE_BINARY_DIR}" "${folder}")
			if(NOT folder MATCHES "^(zephyr|modules)(/|$)")
				profbuf_sources(sources ${target})
				list(APPEND paths ${sources})
			endif()
		endif()
	endforeach()
	list(TRANSFORM paths REPLACE "[][*]" "?")
	set(${result} "${paths}" PARENT_SCOPE)
endfunction()

# Sets the result to the globs of the files that must not be instrumented.
function(profbuf_zephyr_unsafe_globs result)
	# Zephyr's arch has naked functions, and code that runs with no stack. Its generated files
	# differ from one pass of its link to the next, whereas the addresses must not.
	set(folders "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" "${ZEPHYR_BASE}/arch" "${ZEPHYR_BASE}/misc"
		    "${CMAKE_BINARY_DIR}/zephyr")
	# The timing hooks read the system timer, and the scheduler changes threads inside its functions.
	if(CONFIG_PROFBUF_TIMING)
		list(APPEND folders "${ZEPHYR_BASE}/kernel" "${ZEPHYR_BASE}/drivers/timer")
	endif()
	# These run while the counts go out or while the system idles, which GCC's own counters forbid.
	if(has_gcc_counters)
		foreach(folder kernel soc subsys/pm lib/os drivers/console drivers/serial drivers/timer
			       drivers/clock_control drivers/pinctrl)
			list(APPEND folders "${ZEPHYR_BASE}/${folder}")
		endforeach()
		list(APPEND folders modules/hal)
	endif()
	list(TRANSFORM folders REPLACE "[][*]" "?")
	list(TRANSFORM folders APPEND "/*")
	set(${result} "${folders}" PARENT_SCOPE)
endfunction()

function(profbuf_zephyr_instrument)
	set(modes "")
	foreach(mode COVERAGE HITS CALLS SCOPES TIMING)
		if(CONFIG_PROFBUF_${mode})
			list(APPEND modes ${mode})
		endif()
	endforeach()

	string(REGEX MATCHALL "[^ ]+" include "${CONFIG_PROFBUF_INCLUDE}")
	string(REGEX MATCHALL "[^ ]+" exclude "${CONFIG_PROFBUF_EXCLUDE}")
	if(CONFIG_PROFBUF_APP)
		profbuf_zephyr_app_globs(app)
		list(APPEND include ${app})
	endif()
	if(modes AND NOT include)
		profbuf_zephyr_refuse("no file is chosen to be instrumented"
				      "set CONFIG_PROFBUF_APP=y, or name files in CONFIG_PROFBUF_INCLUDE")
	endif()

	set(has_gcc_counters 0)
	if(CONFIG_PROFBUF_COVERAGE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
		get_property(profbuf-top GLOBAL PROPERTY PROFBUF_TOP)
		profbuf_find_plugin(plugin "a dump locks interrupts, and the kernel cannot be covered")
		if(NOT plugin)
			set(has_gcc_counters 1)
			target_sources(profbuf_zephyr PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/quiescent.c")
		endif()
	endif()
	profbuf_zephyr_unsafe_globs(unsafe)

	# This is the first of Zephyr's links, which has every library.
	profbuf_instrument(zephyr_pre0 ${modes} INCLUDE ${include} EXCLUDE ${exclude} ${unsafe})

	string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" name "${CMAKE_PROJECT_NAME}")
	target_compile_definitions(profbuf_zephyr PRIVATE "PROFBUF_IMAGE_NAME=\"${name}\""
				   PROFBUF_GCC_COUNTERS=${has_gcc_counters})
endfunction()

# The application names its sources after this file has run. Deferred calls run in their order,
# so this one comes before the library's, which carries it out, and the last one comes after.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL profbuf_zephyr_instrument)
add_subdirectory(.. library)
# Zephyr has a place in its linker script for a module's lines, so the link needs no editing.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL
	       set_property TARGET profbuf PROPERTY INTERFACE_LINK_OPTIONS "")
zephyr_linker_sources(RODATA ../profbuf.ld)
zephyr_link_libraries(-Wl,--build-id)

zephyr_include_directories(../../../include)
target_compile_options(profbuf PRIVATE -g)
if(CONFIG_RISCV_S_MODE)
	target_compile_definitions(profbuf PRIVATE PROFBUF_RISCV_SUPERVISOR)
endif()
# --wrap does not redirect a call that link-time optimisation has resolved.
if(CONFIG_LTO)
	zephyr_compile_options(-fno-lto)
endif()
# Timing the inline functions of Zephyr's headers would cost more than they do.
if(CONFIG_PROFBUF_TIMING)
	zephyr_cc_option("-finstrument-functions-exclude-file-list=include/zephyr/,include/generated/")
endif()

# profbuf_zephyr_add(FILE [FUNCTION...]) adds a source file, which has wrappers for the functions.
function(profbuf_zephyr_add file)
	zephyr_library_sources(${file})
	foreach(name IN LISTS ARGN)
		zephyr_link_libraries(-Wl,--wrap=${name})
	endforeach()
endfunction()

zephyr_library_named(profbuf_zephyr)
zephyr_library_link_libraries(profbuf)
zephyr_library_sources(console.c recording.c)
zephyr_library_sources_ifdef(CONFIG_PROFBUF_SAMPLES samples.c)
zephyr_library_sources_ifdef(CONFIG_PROFBUF_SHELL shell.c)

set(wrapped "")
if(CONFIG_PROFBUF_DUMP_AT_EXIT AND NOT CONFIG_ZTEST)
	list(APPEND wrapped main)
endif()
if(CONFIG_PROFBUF_DUMP_AT_EXIT AND CONFIG_REBOOT)
	list(APPEND wrapped sys_reboot)
endif()
if(CONFIG_PROFBUF_DUMP_ON_FATAL_ERROR)
	list(APPEND wrapped z_fatal_error)
endif()
profbuf_zephyr_add(dumps.c ${wrapped})

if(CONFIG_ZTEST)
	profbuf_zephyr_add(ztest.c z_impl_ztest_run_test_suites)
endif()
if(CONFIG_PROFBUF_TIMING AND CONFIG_MULTITHREADING)
	profbuf_zephyr_add(timers.c z_impl_k_thread_abort)
elseif(CONFIG_PROFBUF_TIMING OR CONFIG_PROFBUF_SCOPES)
	profbuf_zephyr_add(timers.c)
endif()
if(CONFIG_PROFBUF_TASKS)
	profbuf_zephyr_add(threads.c z_thread_mark_switched_in)
	zephyr_library_include_directories("${ZEPHYR_BASE}/kernel/include" "${ARCH_DIR}/${ARCH}/include")
endif()
if(CONFIG_PROFBUF_SAMPLES OR CONFIG_PROFBUF_SCOPES OR CONFIG_PROFBUF_TIMING OR CONFIG_PROFBUF_TASKS)
	profbuf_zephyr_add(clock.c)
endif()
