# SPDX-License-Identifier: GPL-2.0 OR MIT
#
# profbuf for FreeRTOS, with GNU make. Include this in place of ../profbuf.mk, whose settings it
# takes. It adds freertos.c to the library, so CFLAGS or CPPFLAGS must lead to FreeRTOS's headers.
#
# $(call profbuf-attach,ELF,OBJECTS) adds profbuf to rules that use the usual variables.

profbuf-freertos := $(dir $(lastword $(MAKEFILE_LIST)))

# The kernel's ports have naked functions, and code that runs between two tasks.
override PROFBUF_EXCLUDE += portable/*

include $(profbuf-freertos)../profbuf.mk

$(PROFBUF_LIB): $(PROFBUF_OUT)/freertos.o

$(PROFBUF_OUT)/freertos.o: $(profbuf-freertos)freertos.c $(PROFBUF_CHOICE)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(profbuf-flags-library) $(profbuf-header-flags) \
		$(addprefix -DPROFBUF_WITH_,$(call profbuf-on,CALLS TIMING)) \
		-MMD -MP -MF $(@:.o=.d) -MT $@ -c -o $@ $<

# This makes it depend on FreeRTOSConfig.h, wherever that is.
-include $(PROFBUF_OUT)/freertos.d

.DEFAULT_GOAL := $(profbuf-goal)

# A link's recipe may name its inputs by $^ or not, and may have LDFLAGS before or after them.
# "private" keeps the flags from reaching the library, which is a prerequisite.
define profbuf-attach-rules
$2: $$(PROFBUF_CHOICE)
$2: private override CFLAGS += $$(PROFBUF_FLAGS)
$2: private override CXXFLAGS += $$(PROFBUF_FLAGS)
$1: $$(PROFBUF_LIB)
$1: private override LDFLAGS += $$(PROFBUF_LDFLAGS) $$(PROFBUF_LIB)
$1: private override LDLIBS += $$(PROFBUF_LIB)
.DEFAULT_GOAL := $(.DEFAULT_GOAL)
endef

profbuf-attach = $(if $(and $1,$2),$(eval $(profbuf-attach-rules)), \
	$(error profbuf: profbuf-attach needs the ELF file and its objects; call it once both are set))
