// SPDX-License-Identifier: GPL-2.0
/*
 * bench_scrape WSETCTL [SECONDS]: does a scrape of 200 targets delay a tick?
 *
 * Takes turns of quiet, of scraping without a pause, and of a program that only
 * burns a CPU, as a scrape does too. One target runs at the default period; how
 * late its ticks are is read from the ends of its windows.
 */
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/common.h"

#define TARGETS 200
#define ROUNDS 3
#define PROBE_PERIOD WSET_PERIOD_DEFAULT_NS
#define FLEET_PERIOD (1000 * MSEC)
#define TEXTFILE "/tmp/bench_scrape.prom"

struct load {
	const char *name;
	const char *const *program; /* or NULL */
	GArray *late_ms;
	uint64_t missed;
};

static uint64_t ids[TARGETS];

static void reap(const void *pid)
{
	kill(*(const pid_t *)pid, SIGKILL);
	waitpid(*(const pid_t *)pid, NULL, 0);
}

/* It wakes in every period, so that each of its ticks has to scan. */
static uint64_t start_target(uint64_t period_ns)
{
	pid_t pid = fork();

	if (pid < 0)
		fatal("cannot fork");
	while (!pid)
		sleep_ns(period_ns * 3 / 4);
	undo_later(reap, &pid, sizeof(pid));
	return track_timed(pid, period_ns);
}

static pid_t start_program(const char *const *program)
{
	pid_t pid;

	if (!g_spawn_async(NULL, (char **)program, NULL,
			   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
			   NULL, NULL, &pid, NULL))
		fatal("cannot run %s", *program);
	undo_later(reap, &pid, sizeof(pid));
	return pid;
}

static uint64_t missed_ticks(void)
{
	uint64_t missed = 0;

	for (size_t i = 0; i < TARGETS; i++)
		missed += target_of(ids[i]).missed_ticks;
	return missed;
}

static void add_lateness(struct load *load, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t origin_ns = target_of(ids[0]).start_ns;
	size_t count;
	struct wset_sample *samples = samples_of(ids[0], 0, &count);

	for (size_t i = 0; i < count; i++) {
		/* A window is due to end on the first beat after its start. */
		uint64_t beats = (samples[i].start_ns - origin_ns) /
				 PROBE_PERIOD;
		uint64_t due_ns = origin_ns + (beats + 1) * PROBE_PERIOD;
		double late = ((double)samples[i].end_ns - due_ns) / MSEC;

		if (samples[i].start_ns > from_ns && samples[i].end_ns < to_ns)
			g_array_append_val(load->late_ms, late);
	}
	free(samples);
}

/* The programs stand still between their turns, so none starts up in one. */
static void take_turn(struct load *load, pid_t pid, uint64_t ns)
{
	uint64_t missed = missed_ticks(), from_ns = monotonic_ns();

	if (pid)
		kill(pid, SIGCONT);
	sleep_ns(ns);
	if (pid)
		kill(pid, SIGSTOP);
	add_lateness(load, from_ns, monotonic_ns());
	load->missed += missed_ticks() - missed;
}

static int compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void print_load(const struct load *load)
{
	const double *late = &g_array_index(load->late_ms, double, 0);
	size_t count = load->late_ms->len;

	if (!count)
		fatal("no tick came");
	g_array_sort(load->late_ms, compare_doubles);
	printf("%-10s %6zu %8.2f %8.2f %8.2f %7lu\n", load->name, count,
	       late[count / 2], late[count * 99 / 100], late[count - 1],
	       load->missed);
}

/* Also makes sure that every target is in it. */
static void print_scrape_time(void)
{
	g_auto(GStrv) pieces = NULL;
	g_autofree char *text = NULL;
	uint64_t from_ns = 0;
	size_t size;

	for (int i = 0; i < 2; i++) {
		from_ns = monotonic_ns();
		unlink(TEXTFILE);
		WAIT_UNTIL(!access(TEXTFILE, R_OK));
	}
	printf("A scrape takes %.0f ms",
	       (double)(monotonic_ns() - from_ns) / MSEC);
	g_file_get_contents(TEXTFILE, &text, &size, NULL);
	pieces = g_strsplit(text, "\nwset_ticks_total{", -1);
	printf(" for %u targets and %zu KiB.\n\n", g_strv_length(pieces) - 1,
	       size / KIB);
}

int main(int argc, char **argv)
{
	const char *const scraper[] = { argv[1],  "serve",	"--textfile",
					TEXTFILE, "--interval", "1ms",
					NULL };
	static const char *const burner[] = { "sh", "-c", "while :; do :; done",
					      NULL };
	struct load loads[] = { { .name = "quiet" },
				{ .name = "scraping", .program = scraper },
				{ .name = "busy CPU", .program = burner } };
	uint64_t turn_ns = (argc > 2 ? atoi(argv[2]) : 5) * 1000 * MSEC;
	pid_t pids[G_N_ELEMENTS(loads)] = { 0 };

	if (argc < 2)
		fatal("usage: bench_scrape WSETCTL [SECONDS]");
	for (size_t i = 0; i < TARGETS; i++)
		ids[i] = start_target(i ? FLEET_PERIOD : PROBE_PERIOD);
	for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
		loads[i].late_ms = g_array_new(false, false, sizeof(double));
		if (!loads[i].program)
			continue;
		pids[i] = start_program(loads[i].program);
		if (loads[i].program == scraper)
			print_scrape_time();
		kill(pids[i], SIGSTOP);
	}
	for (int round = 0; round < ROUNDS; round++)
		for (size_t i = 0; i < G_N_ELEMENTS(loads); i++)
			take_turn(&loads[i], pids[i], turn_ns);

	printf("%-10s %6s %8s %8s %8s %7s\n", "LATE, MS", "TICKS", "MEDIAN",
	       "P99", "MAX", "MISSED");
	for (size_t i = 0; i < G_N_ELEMENTS(loads); i++)
		print_load(&loads[i]);
	undo_all();
	return 0;
}
