# SPDX-License-Identifier: GPL-2.0
#
# The same firmware in libraries, for a Cortex-M0 that only an interface library names.
# profbuf_instrument() gets the arguments in CALL, before the targets are complete.
cmake_minimum_required(VERSION 3.18)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(link C)

get_filename_component(root ../../.. ABSOLUTE)
add_subdirectory("${root}/module/firmware" profbuf)
add_executable(firmware.elf ../bare/board.c main.c)
add_library(walk STATIC)
profbuf_instrument(${CALL})

add_library(board INTERFACE)
target_compile_options(board INTERFACE "$<$<COMPILE_LANGUAGE:C>:-mcpu=cortex-m0>" -Os -ffreestanding)
target_link_options(board INTERFACE -mcpu=cortex-m0 -nostdlib -Wl,--gc-sections
		    "-L${CMAKE_SOURCE_DIR}/scripts" "-T${CMAKE_SOURCE_DIR}/scripts/data-after-text.ld")

add_library(step STATIC step.c)
add_library(steps::step ALIAS step)
target_link_libraries(step PUBLIC board)
target_sources(walk PRIVATE "$<$<BOOL:1>:walk.c>")
target_link_libraries(walk PRIVATE "$<BUILD_INTERFACE:steps::step>" board)
target_link_libraries(firmware.elf PRIVATE walk board)

# The same file in a target that nothing instruments.
add_library(plain STATIC step.c)
target_link_libraries(plain PRIVATE board)
