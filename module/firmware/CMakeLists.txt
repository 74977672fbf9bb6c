# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# profbuf for firmware that is built with CMake:
#
#	add_subdirectory(path/to/module/firmware profbuf)
#	profbuf_instrument(app COVERAGE CALLS INCLUDE "src/*" EXCLUDE startup.c)
#
# PROFBUF_PORT is a folder in ../ports, or the path of your own; the compiler decides
# if it is empty. The library is compiled with the flags of the folder that adds it.
cmake_minimum_required(VERSION 3.18)

get_filename_component(module "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
set(PROFBUF_PORT "" CACHE STRING "profbuf's port: cortex-m, riscv, hosted or a path")

set(port "${PROFBUF_PORT}")
if(NOT port)
	set(machine "${CMAKE_C_COMPILER_TARGET}")
	if(NOT machine)
		execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine OUTPUT_VARIABLE machine
				OUTPUT_STRIP_TRAILING_WHITESPACE)
	endif()
	if(machine MATCHES "-linux")
		set(port hosted)
	elseif(machine MATCHES "^(arm|thumb)")
		set(port cortex-m)
	elseif(machine MATCHES "^riscv")
		set(port riscv)
	else()
		message(FATAL_ERROR "profbuf has no port for '${machine}'; set PROFBUF_PORT to your own")
	endif()
endif()
get_filename_component(port "${port}" ABSOLUTE BASE_DIR "${module}/ports")
if(NOT EXISTS "${port}/profbuf_port.h")
	message(FATAL_ERROR "PROFBUF_PORT='${PROFBUF_PORT}' is no port: it has no profbuf_port.h")
endif()

file(GLOB sources "${module}/core/*.c" "${port}/*.c")
add_library(profbuf STATIC ${sources})
add_library(profbuf::profbuf ALIAS profbuf)
target_include_directories(profbuf PUBLIC "${module}/../include" PRIVATE "${module}/core" "${port}")
# Calls to the hooks appear too late for link-time optimisation to see them.
target_compile_options(profbuf PRIVATE
		       -std=gnu11 -ffreestanding -ffunction-sections -fdata-sections -fno-lto)
target_link_options(profbuf INTERFACE "-L${CMAKE_CURRENT_LIST_DIR}" -Wl,--build-id)

set_property(TARGET profbuf PROPERTY PROFBUF_COUNTER_KIND narrow)
if(port STREQUAL "${module}/ports/hosted")
	set_property(TARGET profbuf PROPERTY PROFBUF_COUNTER_KIND atomic)
endif()

# A glob matches a file's whole path, or its end from any folder on.
function(profbuf_matches result path)
	set(${result} FALSE PARENT_SCOPE)
	foreach(glob IN LISTS ARGN)
		string(REGEX REPLACE "^\\./" "" glob "${glob}")
		string(REGEX REPLACE "[.+^$()|\\]" "\\\\\\0" pattern "${glob}")
		string(REPLACE "?" "." pattern "${pattern}")
		string(REPLACE "*" ".*" pattern "${pattern}")
		string(REPLACE "[!" "[^" pattern "${pattern}")
		if(path MATCHES "(^|/)${pattern}$")
			set(${result} TRUE PARENT_SCOPE)
		endif()
	endforeach()
endfunction()

function(profbuf_is_thumb1 result target)
	get_target_property(options ${target} COMPILE_OPTIONS)
	separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
	list(APPEND flags ${options})
	list(FILTER flags INCLUDE REGEX "^(-m|--target=)")
	if(CMAKE_C_COMPILER_TARGET)
		list(APPEND flags "--target=${CMAKE_C_COMPILER_TARGET}")
	endif()
	execute_process(COMMAND "${CMAKE_C_COMPILER}" ${flags} -ffreestanding -dM -E
			"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../include/profbuf/profbuf.h"
			OUTPUT_VARIABLE macros)
	string(REGEX MATCH "__ARM_ARCH_ISA_THUMB 1" found "${macros}")
	set(${result} "${found}" PARENT_SCOPE)
endfunction()

function(profbuf_needs_gcc release feature)
	if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR CMAKE_C_COMPILER_VERSION VERSION_LESS release)
		message(FATAL_ERROR "profbuf: ${feature} needs GCC ${release} or later, and the compiler is "
			"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}; use a newer one, or leave the option out")
	endif()
endfunction()

function(profbuf_coverage_flags result hits)
	get_filename_component(top "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.." ABSOLUTE)
	execute_process(COMMAND sh "${top}/userspace/gcc-plugin/find.sh" "${top}/build/plugins"
			"${CMAKE_C_COMPILER}"
			OUTPUT_VARIABLE said OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE missing)
	set(flags -ftest-coverage)
	if(NOT missing)
		get_target_property(kind profbuf PROFBUF_COUNTER_KIND)
		if(hits)
			set(kind hits)
		endif()
		list(APPEND flags -fprofile-abs-path -fprofile-info-section=profbuf_objects -fno-lto
		     "-fplugin=${said}" -fplugin-arg-profbuf-count=${kind})
		# If the cache is emptied, configuring again brings the plugin back.
		set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${said}")
	elseif(hits)
		message(FATAL_ERROR "profbuf: HITS needs the GCC plugin: ${said}")
	elseif(CMAKE_C_COMPILER_ID MATCHES Clang)
		# The header names a local symbol, which link-time optimisation could rename.
		list(APPEND flags -fprofile-arcs -fprofile-update=atomic -fno-lto
		     "--include=${top}/module/clang.h")
	else()
		# ../modes.mk and profbuf.mk give the reasons for these.
		list(APPEND flags -fprofile-arcs -fprofile-update=prefer-atomic -fno-tree-loop-im
		     -fprofile-abs-path -fprofile-info-section=profbuf_objects
		     -fno-early-inlining -fno-thread-jumps)
		if(CMAKE_C_COMPILER_VERSION VERSION_LESS 12)
			list(APPEND flags -fno-toplevel-reorder)
		endif()
	endif()
	if(missing)
		message(NOTICE "profbuf: counts will be held back while a task may be in their "
			"function, for lack of the GCC plugin: ${said}")
	endif()
	set(${result} ${flags} PARENT_SCOPE)
endfunction()

# profbuf_instrument(TARGET [COVERAGE] [HITS] [CONDITIONS] [PATHS] [CALLS] [SCOPES] [TIMING]
#		     [INCLUDE GLOB...] [EXCLUDE GLOB...])
#
# Links TARGET with profbuf, and instruments the C and C++ sources that it has so far.
function(profbuf_instrument target)
	cmake_parse_arguments(PARSE_ARGV 1 arg "COVERAGE;HITS;CONDITIONS;PATHS;CALLS;SCOPES;TIMING" "" "INCLUDE;EXCLUDE")
	if(arg_UNPARSED_ARGUMENTS)
		message(FATAL_ERROR "profbuf_instrument: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
	endif()
	if(NOT arg_INCLUDE)
		set(arg_INCLUDE "*")
	endif()

	set(flags "")
	if(arg_COVERAGE OR arg_HITS OR arg_CONDITIONS OR arg_PATHS)
		profbuf_coverage_flags(flags ${arg_HITS})
	endif()
	# GCC warns of what is too complex to cover, which must not stop a build with -Werror.
	if(arg_CONDITIONS)
		profbuf_needs_gcc(14 "condition coverage")
		list(APPEND flags -fcondition-coverage -Wno-error=coverage-too-many-conditions)
	endif()
	if(arg_PATHS)
		profbuf_needs_gcc(15 "path coverage")
		list(APPEND flags -fpath-coverage -Wno-error=coverage-too-many-paths)
	endif()
	if(arg_SCOPES OR arg_TIMING)
		list(APPEND flags -DPROFBUF_SCOPES)
		# A file that the globs leave out has no scopes, but may set the callbacks.
		target_compile_definitions(${target} PRIVATE PROFBUF_CALLBACKS)
	endif()
	if(arg_TIMING)
		list(APPEND flags -DPROFBUF_TIMING -finstrument-functions)
	endif()
	if(arg_CALLS)
		# Clang's driver drops -pg for bare metal, and does not say so.
		if(CMAKE_C_COMPILER_ID MATCHES Clang AND NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
			message(FATAL_ERROR "profbuf: calls in firmware need GCC, not Clang; leave out CALLS")
		endif()
		# A tail call would be credited to the caller's caller.
		list(APPEND flags -pg -fno-optimize-sibling-calls)
		# A Thumb-1 prologue saves high registers by way of lr, before the hook can read that.
		profbuf_is_thumb1(thumb1 ${target})
		if(thumb1)
			list(APPEND flags -ffixed-r8 -ffixed-r9 -ffixed-r10 -ffixed-r11)
		endif()
	endif()

	set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES profbuf)
	get_target_property(folder ${target} SOURCE_DIR)
	get_target_property(sources ${target} SOURCES)
	list(FILTER sources INCLUDE REGEX "\\.(c|cc|cpp|cxx|C)$")
	set(unmatched "${sources}")
	foreach(source IN LISTS sources)
		get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${folder}")
		profbuf_matches(included "${path}" ${arg_INCLUDE})
		profbuf_matches(excluded "${path}" ${arg_EXCLUDE})
		if(included)
			set(unmatched "")
		endif()
		if(included AND NOT excluded)
			set_property(SOURCE "${path}" TARGET_DIRECTORY ${target}
				     APPEND PROPERTY COMPILE_OPTIONS ${flags})
		endif()
	endforeach()
	if(unmatched)
		message(FATAL_ERROR "profbuf: INCLUDE ${arg_INCLUDE} matches none of ${unmatched}")
	endif()
endfunction()
