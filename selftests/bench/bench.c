// SPDX-License-Identifier: GPL-2.0
#include "bench.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "goals.h"
#include "heap.h"
#include "noise.h"

struct settings settings = { .repeats = 3, .stretch = 1, .shrink = 1 };

static volatile sig_atomic_t interrupted;

/* Those that share the large heaps come first, so that each is filled once. */
static struct section {
	const char *name, *summary;
	void (*run)(void);
	bool large, chosen;
} sections[] = {
	{ "sparse", "one scan of 4 MiB hot, in 0.4, 4 and 256 GiB",
	  section_sparse, true, false },
	{ "damon", "4 MiB hot in 4 GiB, against DAMON", section_damon, true,
	  false },
	{ "delay", "the worst mmap delay during scans of 1 and 4 GiB",
	  section_delay, true, false },
	{ "dense", "one scan of 1 GiB hot; memory; cost per table and page",
	  section_dense, true, false },
	{ "sampling", "the error of sampled levels, over many seeds",
	  section_sampling, false, false },
	{ "idle", "200 idle targets against one", section_idle, false, false },
	{ "forks", "forks, a shell loop and make, in a tracked cgroup",
	  section_forks, false, false },
	{ "outside", "the same in no target, beside 200 tracked cgroups",
	  section_outside, false, false },
	{ "spawns", "incomplete windows in 20 runs of make -j8", section_spawns,
	  false, false },
	{ "exits", "small exits while a process of 2 GiB exits", section_exits,
	  false, false },
	{ "nested", "the scan time of three nested targets against one",
	  section_nested, false, false },
	{ "compare", "every monitor on every workload, THP off and on",
	  section_compare, false, false },
	{ "reads", "cached reads of 4 KiB, in a target and outside",
	  section_reads, false, false },
};

static void on_interrupt(int signal __attribute__((unused)))
{
	interrupted = 1;
}

void bench_sleep(uint64_t ns)
{
	sleep_ns(ns);
	if (interrupted)
		exit(EXIT_FAILURE);
}

static _Noreturn void usage(FILE *out)
{
	fputs("usage: bench [OPTION...] [SECTION...]\n\n"
	      "Measures wset beside clear_refs and DAMON. Needs root, the module, Linux 6.6 or\n"
	      "later, Redis, GNU make, cgroup v2, and 5.2 GiB of free memory. A missed goal is\n"
	      "not a failure.\n\n"
	      "  --repeats N      runs of each measurement, up to 64 (3)\n"
	      "  --stretch N      make timed phases N times as long, up to 64 (1)\n"
	      "  --shrink N       a trial run at 1/N of the sizes: 2, 4, 8 or 16\n"
	      "  --workload NAME  compare only on dense, block, scattered, moving or redis\n\n"
	      "Sections (all by default):\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		fprintf(out, "  %-10s%s\n", sections[i].name,
			sections[i].summary);
	exit(out == stdout ? EXIT_SUCCESS : 2);
}

static _Noreturn void refuse(const char *word)
{
	fprintf(stderr, "bench: '%s' is not allowed here\n", word);
	usage(stderr);
}

static unsigned int number_up_to(const char *text, unsigned long max)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (*end || !number || number > max)
		refuse(text);
	return number;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "repeats", required_argument, NULL, 'r' },
		{ "stretch", required_argument, NULL, 't' },
		{ "shrink", required_argument, NULL, 's' },
		{ "workload", required_argument, NULL, 'w' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int key;

	while ((key = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (key == 'r')
			settings.repeats = number_up_to(optarg, MAX_REPEATS);
		else if (key == 't')
			settings.stretch = number_up_to(optarg, 64);
		else if (key == 's')
			settings.shrink = number_up_to(optarg, 16);
		else if (key == 'w')
			settings.workload = optarg;
		else
			usage(key == 'h' ? stdout : stderr);
		if (settings.shrink & (settings.shrink - 1))
			refuse(optarg);
	}
}

static void choose_sections(char **names)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		sections[i].chosen = !*names;
	for (; *names; names++) {
		size_t i = 0;

		while (strcmp(sections[i].name, *names) != 0)
			if (++i == ARRAY_SIZE(sections))
				refuse(*names);
		sections[i].chosen = true;
	}
}

static void describe_machine(void)
{
	char cpuinfo[1024] = "", *model;
	struct utsname system;

	uname(&system);
	file_read("/proc/cpuinfo", cpuinfo, sizeof(cpuinfo));
	model = strstr(cpuinfo, "model name");
	model = model ? strchr(model, ':') + 2 : "unknown";
	printf("Linux %s, %u CPUs (%.*s), %ld MiB\n", system.release,
	       cpu_count(), (int)strcspn(model, "\n"), model,
	       file_field("/proc/meminfo", "MemTotal:") / 1024);
	printf("Figures are the median (least..most) of %u interleaved repeats.\n",
	       settings.repeats);
}

static void run_section(const struct section *section)
{
	uint64_t start_ns = monotonic_ns();
	double noise_before = noise_percent();

	printf("\n== %s: %s\n", section->name, section->summary);
	setting_change(THP_SETTING("enabled"), "madvise");
	section->run();
	printf("(%.0f s. CPUs stalled %.0f%% of the time before, %.0f%% after: over 10%%, distrust the times.)\n",
	       (double)(monotonic_ns() - start_ns) / NSEC_PER_SEC, noise_before,
	       noise_percent());
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	choose_sections(argv + optind);
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGINT, on_interrupt);
	signal(SIGTERM, on_interrupt);
	if (status_of_module().running)
		puts("Other targets are tracked: their cost disturbs the figures.");
	describe_machine();
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		if (!sections[i].large)
			heap_drop_large();
		if (sections[i].chosen)
			run_section(&sections[i]);
	}
	goals_print();
	return EXIT_SUCCESS;
}
