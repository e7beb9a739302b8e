// SPDX-License-Identifier: GPL-2.0
/*
 * overhead ROUNDS [plugin|engine|clang|rust|valgrind|fields|threads]: what hints and field counts
 * cost, in CPU time. Run it where the Makefile has built the programs, with
 * VALGRIND_LIB and WSETCTL set. Each round runs a program with and without them
 * back to back, and gives one ratio.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "lib/util.h"

#define MAX_ROUNDS 99

static const char *const programs[] = {
	"sqlite3 :memory: '.parameter set @rows 200000' '.read work.sql'",
	"xz -6 -T1 -c text-2m",
	"lua work.lua 200000",
	"bzip2 -9 -c text-8m",
};

static const char *const crates[] = {
	"deflate text-8m",
	"json text-8m",
	"regex text-8m",
};

static const char *const walkers[] = { "1-thread", "2-threads" };

#define MAX_COMMANDS ARRAY_SIZE(programs)
#define RECORDED "$WSETCTL record -o fields.wset 2>fields.log -- fields/"

/* What goes before a command, without hints and with them. */
static const struct comparison {
	const char *name;
	const char *baseline;
	const char *prefixes[2];
	double goal;
	const char *const *commands;
	size_t count;
} comparisons[] = {
	{ "plugin",
	  "native",
	  { "plain/", "rebuilt/" },
	  1.6,
	  programs,
	  ARRAY_SIZE(programs) },
	{ "engine",
	  "native",
	  { "plain/", "$WSETCTL run --engine hints -o engine.txt -- rebuilt/" },
	  1.7,
	  programs,
	  ARRAY_SIZE(programs) },
	{ "clang",
	  "native",
	  { "clang/", "clang-hints/" },
	  1.8,
	  programs,
	  ARRAY_SIZE(programs) },
	{ "rust",
	  "native",
	  { "rust/", "rust-hints/" },
	  1.8,
	  crates,
	  ARRAY_SIZE(crates) },
	{ "valgrind",
	  "--tool=none",
	  { "env -u VALGRIND_LIB $VALGRIND_LIB/launcher -q --vgdb=no --tool=none plain/",
	    "$VALGRIND_LIB/launcher -q --vgdb=no --tool=wset plain/" },
	  1.5,
	  programs,
	  ARRAY_SIZE(programs) },
	{ "fields",
	  "native",
	  { "plain/", RECORDED },
	  2.5,
	  programs,
	  ARRAY_SIZE(programs) },
	{ "threads",
	  "native",
	  { "plain/", RECORDED },
	  2.5,
	  walkers,
	  ARRAY_SIZE(walkers) },
};

struct spread {
	double median, low, high;
};

static int compare_doubles(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

static struct spread spread_of(double *values, int count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return (struct spread){ (values[(count - 1) / 2] + values[count / 2]) /
					2,
				values[0], values[count - 1] };
}

static double children_seconds(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double seconds_of(const char *prefix, const char *command, int output)
{
	double before = children_seconds();
	char line[512];

	snprintf(line, sizeof(line), "exec %s%s >output-%d", prefix, command,
		 output);
	if (system(line))
		errx(1, "this failed: %s", line);
	return children_seconds() - before;
}

static void compare(const struct comparison *comparison, int rounds)
{
	const char *const *commands = comparison->commands;
	double seconds[MAX_COMMANDS][2][MAX_ROUNDS];
	double ratios[MAX_COMMANDS][MAX_ROUNDS], means[MAX_ROUNDS];
	struct spread mean;

	for (int round = 0; round < rounds; round++) {
		means[round] = 1;
		for (size_t i = 0; i < comparison->count; i++) {
			/* The two take turns at going first. */
			for (int turn = 0; turn < 2; turn++) {
				int side = (round + turn) % 2;

				seconds[i][side][round] =
					seconds_of(comparison->prefixes[side],
						   commands[i], side);
			}
			if (system("cmp -s output-0 output-1"))
				errx(1, "hints changed the output of: %s",
				     commands[i]);
			ratios[i][round] = seconds[i][1][round] /
					   seconds[i][0][round];
			means[round] *=
				pow(ratios[i][round], 1.0 / comparison->count);
		}
	}
	printf("\n%-10s %13s %12s   ratio: median (range) of %d rounds\n",
	       comparison->name, comparison->baseline, "with hints", rounds);
	for (size_t i = 0; i < comparison->count; i++) {
		struct spread ratio = spread_of(ratios[i], rounds);

		printf("%-10.*s %11.2f s %10.2f s   %.2f (%.2f to %.2f)\n",
		       (int)strcspn(commands[i], " "), commands[i],
		       spread_of(seconds[i][0], rounds).median,
		       spread_of(seconds[i][1], rounds).median, ratio.median,
		       ratio.low, ratio.high);
	}
	mean = spread_of(means, rounds);
	printf("%-37s   %.2f (%.2f to %.2f); the goal of %.1f is %s\n",
	       "geometric mean", mean.median, mean.low, mean.high,
	       comparison->goal,
	       mean.median <= comparison->goal ? "met" : "MISSED");
	fflush(stdout);
}

int main(int argc, char **argv)
{
	char *end = "";
	long rounds = argc > 1 ? strtol(argv[1], &end, 10) : 0;
	int compared = 0;

	if (argc > 3 || *end || rounds < 1 || rounds > MAX_ROUNDS)
		errx(2,
		     "usage: overhead ROUNDS [plugin|engine|clang|rust|valgrind|fields|threads], with 1 to %d rounds",
		     MAX_ROUNDS);
	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++) {
		if (argc == 3 && strcasecmp(argv[2], comparisons[i].name))
			continue;
		compare(&comparisons[i], rounds);
		compared++;
	}
	if (!compared)
		errx(2,
		     "%s is not measured: use plugin, engine, clang, rust, valgrind, fields or threads",
		     argv[2]);
	return 0;
}
