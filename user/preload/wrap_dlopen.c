// SPDX-License-Identifier: GPL-2.0
/*
 * Notes the libraries that will find libc's allocator ahead of the wrappers. The
 * loader searches by who called it, so each function must end in a jump.
 */
#include "preload/next.h"
#include "preload/session.h"
#include "preload/wrap_new.h"

static void note_bypass(int flags)
{
	struct session *session = flags & RTLD_NOLOAD ? NULL : session_get();

	if (session)
		session->channel.ring->gaps[RING_GAP_BYPASS]++;
}

EXPORT void *dlopen(const char *path, int flags)
{
	operators_settle();
	if (path && flags & RTLD_DEEPBIND)
		note_bypass(flags);
	return next()->dlopen(path, flags);
}

EXPORT void *dlmopen(Lmid_t space, const char *path, int flags)
{
	operators_settle();
	if (path && (space != LM_ID_BASE || flags & RTLD_DEEPBIND))
		note_bypass(flags);
	return next()->dlmopen(space, path, flags);
}
