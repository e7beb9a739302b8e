// SPDX-License-Identifier: GPL-2.0
/* Skips a whole program on a machine where it cannot use the module. */
#include <stdlib.h>
#include <unistd.h>

#include "kselftest.h"

static void __attribute__((constructor)) skip_without_module(int argc)
{
	/*
	 * Arguments may only ask for help. And where WSET_KO names the module,
	 * its absence is a failure.
	 */
	if (argc > 1 || getenv("WSET_KO"))
		return;
	if (access("/sys/module/wset", F_OK))
		ksft_exit_skip("needs the module: insmod wset.ko\n");
	if (geteuid())
		ksft_exit_skip("needs root\n");
}
