# SPDX-License-Identifier: GPL-2.0
#
# The sample RTOS, built in the way that the Zephyr module uses profbuf. The executable has no code
# of its own, and takes its libraries whole. Its linker script gets profbuf.ld from the
# preprocessor, and the link has none of profbuf's own options.
cmake_minimum_required(VERSION 3.20)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(libraries C)

get_filename_component(root ../../.. ABSOLUTE)
set(sample "${root}/Documentation/samples/firmware")
set(cpu -mcpu=cortex-m3 -mthumb)

function(instrument)
	profbuf_instrument(firmware.elf COVERAGE CALLS INCLUDE "app/*" "${CMAKE_SOURCE_DIR}/suite.c")
endfunction()
cmake_language(DEFER CALL instrument)
add_subdirectory("${root}/module/firmware" profbuf)
cmake_language(DEFER CALL set_property TARGET profbuf PROPERTY INTERFACE_LINK_OPTIONS "")

add_library(machine INTERFACE)
target_compile_options(machine INTERFACE ${cpu} -Os -g -Wall -Wextra -Werror -ffreestanding
		       -ffunction-sections -fdata-sections)
target_include_directories(machine INTERFACE "${sample}" "${root}/include")

file(GLOB app_sources "${sample}/app/*.c")
add_library(app STATIC ${app_sources} suite.c)
add_library(os STATIC "${sample}/os/os.c" "${sample}/os/mps2.c")
target_link_libraries(app PUBLIC machine)
target_link_libraries(os PUBLIC machine profbuf)

file(READ "${sample}/os/sections.ld" script)
string(REGEX REPLACE "(\\*\\(\\.rodata[^\n]*\n)" "\\1#include \"profbuf.ld\"\n" script "${script}")
file(WRITE "${CMAKE_BINARY_DIR}/sections.in" "${script}")
execute_process(COMMAND "${CMAKE_C_COMPILER}" -E -P -x assembler-with-cpp "-I${root}/module/firmware"
		sections.in -o sections.ld WORKING_DIRECTORY "${CMAKE_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)

file(TOUCH "${CMAKE_BINARY_DIR}/empty.c")
add_executable(firmware.elf "${CMAKE_BINARY_DIR}/empty.c")
target_link_libraries(firmware.elf ${cpu} -nostdlib "-T${sample}/os/mps2.ld"
		      -Wl,--whole-archive app os -Wl,--no-whole-archive
		      -Wl,--gc-sections,--sort-section=alignment,--build-id=none -Wl,--build-id)
