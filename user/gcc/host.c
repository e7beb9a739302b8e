// SPDX-License-Identifier: GPL-2.0
/*
 * Clang takes -fplugin too. The Makefile makes GCC's symbols weak, so that the
 * plugin loads there, and can say what to use in its place.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

/* Before any other constructor, which may call GCC. */
static __attribute__((constructor(101))) void require_gcc(void)
{
	if (dlsym(RTLD_DEFAULT, "plugin_default_version_check"))
		return;
	fputs("error: the flags of 'pkg-config wset' are for GCC. For Clang 19 or later, use those of 'pkg-config wset-llvm'; for an older one, build without any, and use 'wsetctl run --lines'.\n",
	      stderr);
	_exit(1);
}
