// SPDX-License-Identifier: GPL-2.0
/* Starts a test the same way by hand as under kselftest's runner. */
#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* The runner preloads stdbuf, which then comes before ASan's library. */
const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}

static void __attribute__((constructor)) set_up_environment(void)
{
	char self[PATH_MAX] = "";

	/* stdbuf must not get into the programs that a test measures. */
	if (getenv("_STDBUF_O")) {
		unsetenv("_STDBUF_O");
		unsetenv("LD_PRELOAD");
	}
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0 ||
	    chdir(dirname(self)))
		err(1, "cannot enter this program's directory");
}
