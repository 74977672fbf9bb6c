# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# For find_package(profbuf). Firmware compiles the library itself, with its own toolchain.
if(NOT TARGET profbuf)
	add_subdirectory("${CMAKE_CURRENT_LIST_DIR}/../../profbuf/module/firmware"
			 "${CMAKE_BINARY_DIR}/profbuf")
endif()
