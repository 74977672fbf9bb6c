# SPDX-License-Identifier: GPL-2.0
#
# Firmware in C and C++ for any Cortex-M that QEMU has. CPU holds the compiler's flags.
cmake_minimum_required(VERSION 3.18)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(bare C CXX)

set(KIND COVERAGE CACHE STRING "COVERAGE or HITS")
get_filename_component(root ../../.. ABSOLUTE)
add_compile_options(${CPU} -O2 -Wall -Wextra -Werror -ffreestanding -fno-exceptions)
add_subdirectory("${root}/module/firmware" profbuf)

add_executable(firmware.elf board.c work.c main.cc)
set_target_properties(firmware.elf PROPERTIES LINKER_LANGUAGE C)
target_link_options(firmware.elf PRIVATE ${CPU} ${LTO} -nostdlib -Wl,--gc-sections
		    "-L${root}/Documentation/samples/firmware/os" "-T${CMAKE_SOURCE_DIR}/memory.ld")
target_compile_options(firmware.elf PRIVATE ${LTO})
profbuf_instrument(firmware.elf ${KIND} CALLS INCLUDE ${INCLUDE} EXCLUDE "b?ard.c")
target_link_libraries(firmware.elf PRIVATE gcc)
