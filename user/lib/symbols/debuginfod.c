// SPDX-License-Identifier: GPL-2.0
/* Loaded on demand, as libdw does: curl and TLS would slow every command's start. */
#include "lib/symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>

typedef int progress_fn(void *client, long done, long total);

struct wset_debuginfod {
	void *client;
	void *(*begin)(void);
	void (*end)(void *client);
	void (*set_progressfn)(void *client, progress_fn *progress);
	int (*find_debuginfo)(void *client, const unsigned char *build_id,
			      int size, char **path);
};

static bool is_interrupted(void)
{
	sigset_t pending;

	return !sigpending(&pending) && (sigismember(&pending, SIGINT) ||
					 sigismember(&pending, SIGTERM));
}

static int should_cancel(void *client G_GNUC_UNUSED, long done G_GNUC_UNUSED,
			 long total G_GNUC_UNUSED)
{
	return is_interrupted();
}

#define FIND(name) (found.name = dlsym(library, "debuginfod_" #name))

struct wset_debuginfod *wset_debuginfod_new(void)
{
	void *library = dlopen(WSET_DEBUGINFOD_LIBRARY, RTLD_NOW);
	struct wset_debuginfod found = { 0 };

	if (library && FIND(begin) && FIND(end) && FIND(set_progressfn) &&
	    FIND(find_debuginfo))
		found.client = found.begin();
	if (!found.client)
		return NULL;
	found.set_progressfn(found.client, should_cancel);
	return g_memdup2(&found, sizeof(found));
}

void wset_debuginfod_free(struct wset_debuginfod *debuginfod)
{
	if (debuginfod)
		debuginfod->end(debuginfod->client);
	g_free(debuginfod);
}

int wset_debuginfod_fetch(struct wset_debuginfod *debuginfod, GBytes *build_id)
{
	size_t size;
	const unsigned char *id = g_bytes_get_data(build_id, &size);

	if (is_interrupted())
		return -EINTR;
	/* To the library, a size of 0 means a string. */
	if (!size)
		return -ENOENT;
	return debuginfod->find_debuginfo(debuginfod->client, id, (int)size,
					  NULL);
}
