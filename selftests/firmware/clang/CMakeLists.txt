# SPDX-License-Identifier: GPL-2.0
#
# The same firmware for a Cortex-M0, linked by GNU ld. CMAKE_C_COMPILER names the Clang.
cmake_minimum_required(VERSION 3.18)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER_TARGET thumbv6m-none-eabi)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(clang C)
set(CMAKE_C_LINK_EXECUTABLE
    "arm-none-eabi-gcc -mcpu=cortex-m0 <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES> -lgcc")

get_filename_component(root ../../.. ABSOLUTE)
add_compile_options(-O1 -Wall -Wextra -Werror -ffreestanding -fshort-enums)
add_subdirectory("${root}/module/firmware" profbuf)

add_executable(firmware.elf ../bare/board.c main.c steps.c)
target_link_options(firmware.elf PRIVATE -nostdlib -Wl,--gc-sections,-z,noexecstack
		    "-L${root}/Documentation/samples/firmware/os"
		    "-T${CMAKE_SOURCE_DIR}/../bare/memory.ld")
profbuf_instrument(firmware.elf COVERAGE INCLUDE steps.c)
