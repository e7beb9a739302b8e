// SPDX-License-Identifier: GPL-2.0
#include "cli/record/source.h"

#include <sys/epoll.h>
#include <time.h>

#include "cli/errors.h"
#include "cli/record/progress.h"
#include "lib/clock.h"
#include "lib/util.h"

/* The most that a killed recorder loses. */
#define FLUSH_PERIOD_NS (500 * NSEC_PER_MSEC)
/* Each flush repeats the target and its levels, which adds up over a day. */
#define THINNED_FLUSH_PERIOD_NS (5 * NSEC_PER_SEC)

const struct source *const sources[] = {
	&mappings_source,  &files_source, &levels_source, &rss_source,
	&channel_source,   &ticks_source, &heap_source,	  &faults_source,
	&fields_source,	   &sizes_source, &cgroup_source, &symbols_source,
	&languages_source, NULL,
};

uint64_t recorder_clock(void)
{
	return wset_read_clock(CLOCK_MONOTONIC);
}

uint64_t recorder_cpu_clock(void)
{
	return wset_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

bool recorder_flush_if_due(struct recorder *recorder)
{
	if (recorder->now_ns < recorder->next_flush_ns)
		return true;
	recorder->next_flush_ns = recorder->now_ns +
				  (recorder->thinning.shift ?
					   THINNED_FLUSH_PERIOD_NS :
					   FLUSH_PERIOD_NS);
	return !wset_writer_flush(recorder->writer);
}

/* If this fails, the next round is at most 50 ms away. */
void recorder_watch(struct recorder *recorder, int fd)
{
	epoll_ctl(recorder->epoll_fd, EPOLL_CTL_ADD, fd,
		  &(struct epoll_event){ .events = EPOLLIN });
}

void recorder_missing(struct recorder *recorder, const char *what,
		      const char *why)
{
	g_autofree char *message = g_strdup_printf("missing %s: %s", what, why);

	wset_write_gap(recorder->writer, &(struct wset_gap){ what, why, 0 });
	/* Once, however many runs there are. */
	if (g_quark_try_string(message))
		return;
	progress_clear();
	complain("%s", g_intern_string(message));
}

void recorder_left_out(struct recorder *recorder, const char *what,
		       const char *why)
{
	if (recorder->quiet)
		wset_write_gap(recorder->writer,
			       &(struct wset_gap){ what, why, 0 });
	else
		recorder_missing(recorder, what, why);
}

void recorder_lost(struct recorder *recorder, const char *what, uint64_t count,
		   const char *why)
{
	struct wset_gap gap;

	if (!count)
		return;
	gap = (struct wset_gap){ g_intern_string(what), g_intern_string(why),
				 count };
	wset_write_gap(recorder->writer, &gap);
	for (size_t i = 0; i < recorder->losses->len; i++) {
		struct wset_gap *sum =
			&g_array_index(recorder->losses, struct wset_gap, i);

		if (sum->what == gap.what && sum->why == gap.why) {
			sum->lost += count;
			return;
		}
	}
	g_array_append_val(recorder->losses, gap);
}
