// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/standard.h"

#include <string.h>

static bool is_of_cxx(const struct wset_frame *frame)
{
	return g_str_has_prefix(frame->function, "std::") ||
	       g_str_has_prefix(frame->function, "__gnu_cxx::") ||
	       strstr(frame->file, "/include/c++/");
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
	/* C++ may have a namespace called core. Its names have parameters. */
	if (!g_str_has_suffix(frame->file, ".rs") && strchr(name, '('))
		return false;
	if (*name != '<')
		return begins_with_crate(name);
	if (trait && !memchr(name, ':', trait - name))
		return begins_with_crate(trait + strlen(" as "));
	return begins_with_crate(name + 1);
}

bool wset_frame_is_standard(const struct wset_frame *frame)
{
	return is_of_cxx(frame) || is_of_rust(frame);
}
