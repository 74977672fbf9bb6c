# SPDX-License-Identifier: GPL-2.0 OR MIT
# It needs profbuf's source, or a link to it, in ./profbuf.
cmake_minimum_required(VERSION 3.19)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(hexsum C)

set(cpu -mcpu=cortex-m3 -mthumb)
add_executable(firmware.elf board.c main.c hexsum.c)
target_compile_options(firmware.elf PRIVATE ${cpu} -Os -g -Wall -ffreestanding)
target_link_options(firmware.elf PRIVATE ${cpu} -nostdlib "-T${CMAKE_SOURCE_DIR}/board.ld" -Wl,--gc-sections)

add_subdirectory(profbuf/module/firmware profbuf-build)
profbuf_instrument(firmware.elf COVERAGE CALLS INCLUDE hexsum.c)
