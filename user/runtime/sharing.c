// SPDX-License-Identifier: GPL-2.0
/* What a rebuilt program does for a shared shadow, after start.c has mapped it. */
#include "sharing.h"

#include <pthread.h>

/* An empty note, which wsetctl looks for when it picks an engine. */
__asm__(".pushsection " SHARING_SECTION ", \"a\", @note\n"
	".balign 4\n"
	".long 5, 0, 1\n"
	".asciz \"wset\"\n"
	".balign 4\n"
	".popsection");

/* Under Valgrind, the tool has the shadow and does all this. */
static bool is_ours(void)
{
	return SHARING->shadow == WSET_HINTS_SHADOW;
}

static void before_fork(void)
{
	sharing_mark(SHARING_MARK_FORKED, true);
}

static __attribute__((constructor)) void follow_forks(void)
{
	if (is_ours())
		pthread_atfork(before_fork, NULL, sharing_after_fork);
}

static __attribute__((destructor)) void leave(void)
{
	if (is_ours())
		sharing_leave();
}
