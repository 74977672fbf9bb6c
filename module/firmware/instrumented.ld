/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * profbuf.mk adds this to the link if the build asks for any instrumentation.
 * ../instrumented.h defines the symbol.
 */
ASSERT(DEFINED(profbuf_instrumented), "profbuf: the build asks for instrumentation, but no file in this link has any. Check that PROFBUF_INCLUDE and PROFBUF_EXCLUDE leave a file, and that the rule that compiles it uses PROFBUF_FLAGS and depends on PROFBUF_CHOICE")
