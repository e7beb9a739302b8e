// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/standard.h"

#include <string.h>

#include "lib/symbols/languages.h"

static bool is_of_cxx(const struct wset_frame *frame)
{
	return g_str_has_prefix(frame->function, "std::") ||
	       g_str_has_prefix(frame->function, "__gnu_cxx::") ||
	       strstr(frame->file, "/include/c++/") ||
	       strstr(frame->object, "/libstdc++.so") ||
	       strstr(frame->object, "/libc++.so");
}

static bool begins_with_crate(const char *name)
{
	static const char *const crates[] = {
		"alloc::",   "core::",	"std::",  "hashbrown::",
		"__rustc::", "__rust_", "__rdl_",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(crates); i++)
		if (g_str_has_prefix(name, crates[i]))
			return true;
	return false;
}

/* "<TYPE as TRAIT>::f" is its type's; or its trait's, if the type is T or u8. */
static bool is_of_rust(const struct wset_frame *frame)
{
	const char *name = frame->function, *trait = strstr(name, " as ");

	if (g_str_has_prefix(frame->file, "/rustc/"))
		return true;
	/* C++ may have a namespace called core. Its names end with parameters. */
	if (!g_str_has_suffix(frame->file, ".rs") &&
	    strchr(strrchr(name, '>') ?: name, ')'))
		return false;
	if (*name != '<')
		return begins_with_crate(name);
	if (trait && !memchr(name, ':', trait - name))
		return begins_with_crate(trait + strlen(" as "));
	return begins_with_crate(name + 1);
}

/* What fills memory for its caller, and so touches it first: __memset_avx2, read. */
static bool is_of_c(const struct wset_frame *frame)
{
	static const char *const routines[] = {
		"memset",  "memcpy", "mempcpy", "memmove", "bzero",   "strcpy",
		"strncpy", "stpcpy", "stpncpy", "strcat",  "wmemset", "wmemcpy",
	};
	static const char *const calls[] = {
		"read",	   "pread",	  "pread64",
		"readv",   "recv",	  "recvfrom",
		"recvmsg", "__libc_read", "__GI___libc_read",
	};
	const char *name = frame->function;

	for (size_t i = 0; i < G_N_ELEMENTS(routines); i++)
		if (!strcmp(name, routines[i]) ||
		    (g_str_has_prefix(name, "__") &&
		     g_str_has_prefix(name + 2, routines[i])))
			return true;
	for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
		if (!strcmp(name, calls[i]))
			return true;
	return false;
}

static bool is_of_python(const struct wset_frame *frame)
{
	const char *library = strstr(frame->file, "/lib/python3") ?:
				      strstr(frame->file, "/lib64/python3");

	return g_str_has_prefix(frame->file, "<frozen ") ||
	       (library && !strstr(library, "-packages/"));
}

static bool is_of_java(const struct wset_frame *frame)
{
	return g_str_has_prefix(frame->function, "java.") ||
	       g_str_has_prefix(frame->function, "jdk.") ||
	       g_str_has_prefix(frame->function, "sun.");
}

bool wset_frame_is_standard(const struct wset_frame *frame)
{
	switch (wset_language_of(frame)) {
	case WSET_LANGUAGE_PYTHON:
		return is_of_python(frame);
	case WSET_LANGUAGE_JAVASCRIPT:
		return g_str_has_prefix(frame->file, "node:");
	case WSET_LANGUAGE_JAVA:
		return is_of_java(frame);
	default:
		return is_of_c(frame) || is_of_cxx(frame) || is_of_rust(frame);
	}
}
