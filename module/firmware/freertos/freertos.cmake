# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# The option FREERTOS of profbuf_instrument(). It compiles freertos.c with the target, which has the
# way to FreeRTOS's headers.

function(profbuf_add_freertos target)
	set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/freertos.c")
	target_sources(${target} PRIVATE "${source}")
	foreach(mode CALLS TIMING)
		if(arg_${mode})
			target_compile_definitions(${target} PRIVATE PROFBUF_WITH_${mode})
		endif()
	endforeach()

	# Any library may include FreeRTOSConfig.h, and so profbuf's header, instrumented or not.
	profbuf_linked_targets(linked ${target})
	list(REMOVE_ITEM linked ${target})
	foreach(other IN LISTS linked)
		get_property(type TARGET ${other} PROPERTY TYPE)
		get_property(is_imported TARGET ${other} PROPERTY IMPORTED)
		if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$" AND NOT is_imported)
			profbuf_link(${other})
		endif()
	endforeach()

	# The kernel's ports have naked functions, and code that runs between two tasks.
	set(arg_EXCLUDE ${arg_EXCLUDE} "portable/*" firmware/freertos/freertos.c PARENT_SCOPE)
endfunction()
