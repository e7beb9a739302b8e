// SPDX-License-Identifier: GPL-2.0
/* RSS over time: the engine's figure, or else that of /proc. */
#include "cli/record/source.h"
#include "lib/procfs/procfs.h"
#include "lib/util.h"

#define MIN_PAUSE_NS (40 * NSEC_PER_MSEC)
/* A figure that has not changed is repeated this often. */
#define MAX_PAUSE_NS NSEC_PER_SEC

static uint64_t read_ns, written_ns;

static void add_process(void *pid, void *value G_GNUC_UNUSED, void *bytes)
{
	*(uint64_t *)bytes += procfs_rss_bytes(GPOINTER_TO_INT(pid));
}

static void follow(struct recorder *recorder)
{
	struct wset_rss rss = { recorder->now_ns, recorder->target.rss_bytes };

	if (rss.time_ns - read_ns < MIN_PAUSE_NS && !recorder->last)
		return;
	read_ns = rss.time_ns;
	/* The proc engine reads it too seldom. */
	if (!recorder->client || recorder->engine == WSET_ENGINE_PROC) {
		rss.bytes = 0;
		g_hash_table_foreach(recorder->family, add_process, &rss.bytes);
	}
	/* It has exited, or has not begun. */
	if (!rss.bytes && !recorder->track.cgroup)
		return;
	if (rss.bytes == recorder->rss_bytes && !recorder->last &&
	    rss.time_ns - written_ns < MAX_PAUSE_NS)
		return;
	wset_write_rss(recorder->writer, &rss);
	recorder->rss_bytes = rss.bytes;
	written_ns = rss.time_ns;
}

static void release(void)
{
	read_ns = 0;
	written_ns = 0;
}

const struct source rss_source = { .poll = follow, .release = release };
