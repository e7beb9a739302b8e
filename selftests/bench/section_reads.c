// SPDX-License-Identifier: GPL-2.0
/* What seeing the page cache costs a loop of cached reads, in a target and outside. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "goals.h"
#include "harden/support/module.h"
#include "sleeper.h"

#define SIZE (24 * MIB)
#define READS 40000UL
/* Each is short, so that a drift of the machine's speed meets all alike. */
#define ROUNDS 8
#define ROW "%-28s%-24s%-7s%s\n"

enum condition {
	UNLOADED,
	OUTSIDE,
	TRACKED,
	CONDITIONS
};

static long step_reads(const unsigned long *arg)
{
	uint64_t start_ns = monotonic_ns();
	static char page[PAGE];

	/* The step is odd, so each page comes once before any comes again. */
	for (size_t i = 0; i < READS; i++)
		if (pread((int)arg[0], page, PAGE,
			  (off_t)(i * 2531 % (SIZE / PAGE) * PAGE)) != PAGE)
			return -1;
	return (long)(monotonic_ns() - start_ns);
}

static void time_reads(struct puppet *reader, int fd, struct spread *ns)
{
	long spent =
		puppet_succeeded(puppet_run(reader, step_reads, fd), "pread");

	spread_add(ns, (double)spent / READS);
}

static void run_round(struct puppet *reader, int fd, pid_t other,
		      struct spread *ns)
{
	const struct wset_track_options owned = { .options = WSET_OPT_OWNED };
	struct wset_client *link;

	if (module_unload())
		fatal("cannot unload the module");
	time_reads(reader, fd, &ns[UNLOADED]);
	if (module_load() || wset_client_open(&link) ||
	    wset_client_track(link, other, &owned, NULL))
		fatal("cannot load the module again, and track");
	time_reads(reader, fd, &ns[OUTSIDE]);
	if (wset_client_track(link, reader->pid, &owned, NULL))
		fatal("track: %s", wset_client_message(link));
	time_reads(reader, fd, &ns[TRACKED]);
	wset_client_close(link);
	bench_sleep(MSEC);
}

static void report(const char *name, const struct spread *ns,
		   enum condition condition, enum goal goal, double limit)
{
	char ratio[16], bar[16];

	snprintf(ratio, sizeof(ratio), "%.2f",
		 spread_median(&ns[condition]) / spread_median(&ns[UNLOADED]));
	snprintf(bar, sizeof(bar), "%.2f", limit);
	printf(ROW, name, spread_format(&ns[condition], 0).text, ratio, bar);
	goal_record(goal,
		    verdict_on_ratio(&ns[condition], &ns[UNLOADED], limit),
		    "%s times", ratio);
}

/* It is the last section, since no connection to the module outlasts it. */
void section_reads(void)
{
	struct spread ns[CONDITIONS] = {};
	struct puppet reader;
	pid_t other;
	int fd;

	if (!machine_is_disposable() || !getenv("WSET_KO")) {
		puts("Not run: it unloads the module, so needs WSET_DISPOSABLE=1 and WSET_KO.");
		return;
	}
	undo_all();
	fd = scratch_file(SIZE);
	other = sleeper_start();
	puppet_start(&reader);
	for (unsigned int i = 0; i < settings.repeats * ROUNDS; i++)
		run_round(&reader, fd, other, ns);
	sleeper_end(other);
	undo_all();
	close(fd);

	printf(ROW, "4 KiB from the page cache", "ns", "RATIO", "GOAL");
	printf(ROW, "without the module", spread_format(&ns[UNLOADED], 0).text,
	       "", "");
	report("beside a target", ns, OUTSIDE, GOAL_READS_OUTSIDE, 1.02);
	report("tracked", ns, TRACKED, GOAL_READS, 1.10);
}
