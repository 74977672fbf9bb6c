# SPDX-License-Identifier: GPL-2.0
#
# The Makefile's firmware for mps2. As in FreeRTOS's own build, the kernel is a library.
cmake_minimum_required(VERSION 3.19)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS "-mcpu=cortex-m3 -mthumb -Os -g -Wall -Wextra -Werror -ffreestanding")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(stand_in C)

get_filename_component(top ../../.. ABSOLUTE)
set(sample "${top}/Documentation/samples/firmware")

add_library(kernel STATIC kernel.c "${sample}/os/os.c" "${sample}/os/mps2.c")
target_include_directories(kernel PUBLIC . "${sample}")
set_property(SOURCE "${sample}/os/os.c"
	     PROPERTY COMPILE_DEFINITIONS profbuf_task_switch=profbuf_task_switch_in_kernel)

add_executable(firmware.elf main.c)
target_link_libraries(firmware.elf PRIVATE kernel)
target_link_options(firmware.elf PRIVATE -nostdlib "-L${sample}/os" -Tmps2.ld -Wl,--gc-sections)

add_subdirectory("${top}/module/firmware" profbuf)
profbuf_instrument(firmware.elf FREERTOS CALLS INCLUDE main.c)
