// SPDX-License-Identifier: GPL-2.0
/* Sets the stage, watches the workers, and gives the verdict in TAP. */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kselftest.h"
#include "stress.h"

/* A round that takes this long has hung, even on the checking kernel. */
#define PATIENCE_SECONDS 300
#define PATIENCE_NS (PATIENCE_SECONDS * NSEC_PER_SEC)
#define HUGETLB_POOL "/sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages"
#define PROGRESS_NS (60 * NSEC_PER_SEC)
#define VERDICTS 4

#define for_each_tally(tally) \
	for (struct tally *tally = board->tallies; tally->activity; tally++)

static const char usage[] =
	"Usage: stress [--seconds N] [--seed N] [--disruptive]\n"
	"Races everything that changes page tables against wset.ko. Run as root.\n"
	"\n"
	"  --seconds N   how long to run (20); longer only until each activity has run\n"
	"  --seed N      fixes every choice, though not the order of the threads (1)\n"
	"  --disruptive  also take CPUs offline, and unload and load $WSET_KO;\n"
	"                WSET_DISPOSABLE=1 in the environment does the same\n";

static uint32_t seconds = 20;
static bool hung;

static uint32_t parse_number(const char *option, const char *text)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 10);

	if (end == text || *end || value > UINT32_MAX) {
		fprintf(stderr,
			"stress: %s needs a whole number from 0 to %u, not '%s'\n",
			option, UINT32_MAX, text);
		exit(2);
	}
	return value;
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "seconds", required_argument, NULL, 't' },
		{ "seed", required_argument, NULL, 's' },
		{ "disruptive", no_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option;

	board->seed = 1;
	board->disruptive = machine_is_disposable();
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 't')
			seconds = parse_number("--seconds", optarg);
		else if (option == 's')
			board->seed = parse_number("--seed", optarg);
		else if (option == 'd')
			board->disruptive = true;
		else
			break;
	}
	if (option != -1 || optind < argc) {
		fputs(usage, option == 'h' ? stdout : stderr);
		exit(option == 'h' ? 0 : 2);
	}
}

static void prepare_hugetlb(void)
{
	long pool;

	board->hugetlb_file = -1;
	if (access(HUGETLB_POOL, F_OK))
		return;
	pool = setting_number(HUGETLB_POOL);
	setting_change(HUGETLB_POOL, "%ld", pool + TARGETS);
	if (setting_number(HUGETLB_POOL) == pool)
		return;
	board->hugetlb_file = memfd_create("stress", MFD_HUGETLB | MFD_CLOEXEC);
	if (ftruncate(board->hugetlb_file, GIB))
		fatal("cannot make a hugetlb file: %m");
}

static void prepare_cgroups(void)
{
	if (!cgroups_available())
		return;
	cgroup_make(&board->stress_ng_group, 128 * MIB);
	cgroup_make(&board->oom_group, 4 * MIB);
	for (size_t i = 0; i < ARRAY_SIZE(board->family_groups); i++)
		cgroup_make(&board->family_groups[i], GIB);
	cgroup_make(&board->pod, GIB);
	for (size_t i = 0; i < ARRAY_SIZE(board->containers); i++)
		cgroup_make_below(&board->containers[i], &board->pod);
	/* These are missing only where there can be no swap. */
	file_write(cgroup_file(&board->stress_ng_group, "memory.swap.max"),
		   "32M");
	file_write(cgroup_file(&board->oom_group, "memory.swap.max"), "0");
}

/* The workers inherit this, so that each finishes its round and tidies up. */
static void interrupt(int number __attribute__((unused)))
{
	board->stop = true;
}

static bool all_have_run(void)
{
	for_each_tally(tally)
		if (!tally->rounds && !tally->lacking)
			return false;
	return true;
}

static void look_for_hangs(void)
{
	for_each_tally(tally) {
		for (int i = 0; i < TARGETS; i++) {
			uint64_t since_ns = tally->busy_since_ns[i];

			if (!since_ns ||
			    monotonic_ns() < since_ns + PATIENCE_NS)
				continue;
			ksft_print_msg("%s: stuck for %d s\n",
				       tally->activity->name, PATIENCE_SECONDS);
			hung = true;
		}
	}
}

/* Returns whether any worker is left. */
static bool reap_workers(void)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (!status)
			continue;
		ksft_print_msg("worker %d ended with status %#x\n", pid,
			       status);
		board->failures++;
	}
	return !pid;
}

static void report_progress(uint64_t elapsed_ns)
{
	unsigned long tries = 0, rounds = 0, waiting = 0;

	for_each_tally(tally) {
		tries += tally->tries;
		rounds += tally->rounds;
		waiting += !tally->rounds && !tally->lacking;
	}
	ksft_print_msg(
		"%llu s: %lu rounds in %lu tries; %lu activities have yet to run\n",
		elapsed_ns / NSEC_PER_SEC, rounds, tries, waiting);
}

static void supervise(void)
{
	uint64_t start_ns = monotonic_ns(), length_ns = seconds * NSEC_PER_SEC;
	uint64_t elapsed_ns = 0, stopped_ns = 0, reports = 0;

	while (reap_workers() && !hung) {
		elapsed_ns = monotonic_ns() - start_ns;
		if (elapsed_ns > length_ns / 4 * 3 && board->module_epoch)
			board->keep_module = true;
		if (board->failures || elapsed_ns > length_ns + PATIENCE_NS ||
		    (elapsed_ns > length_ns && all_have_run()))
			board->stop = true;
		if (!board->stop)
			stopped_ns = elapsed_ns;
		hung = elapsed_ns > stopped_ns + PATIENCE_NS;
		look_for_hangs();
		if (elapsed_ns / PROGRESS_NS > reports) {
			reports++;
			report_progress(elapsed_ns);
		}
		sleep_ns(100 * MSEC);
	}
	board->stop = true;
	ksft_print_msg("ran for %llu s\n", elapsed_ns / NSEC_PER_SEC);
}

static void report_activities(void)
{
	unsigned int count = 0;

	for_each_tally(tally)
		count++;
	ksft_set_plan(count + VERDICTS);
	for_each_tally(tally) {
		const char *name = tally->activity->name;
		unsigned long rounds = tally->rounds;

		if (tally->lacking && !rounds)
			ksft_test_result_skip("%s: %s\n", name, tally->lacking);
		else
			ksft_test_result(rounds,
					 "%s: ran %lu times in %lu tries\n",
					 name, rounds,
					 (unsigned long)tally->tries);
	}
}

/* The shared connection may be older than the module that is loaded now. */
static struct wset_status fresh_status(void)
{
	struct wset_client *link = connection();
	struct wset_status status;

	if (!link || wset_client_status(link, &status))
		fatal("the module does not answer");
	return status;
}

static bool is_empty(struct wset_status status)
{
	return !status.running && !status.exited && !status.memory_bytes &&
	       !status.timers;
}

static void report_memory(bool began_empty)
{
	const char *name = "module memory returns to zero";
	uint64_t until_ns = monotonic_ns() + PATIENCE_NS / 4;
	struct wset_status status;

	if (hung || board->module_away) {
		ksft_test_result_skip("%s: the run broke off\n", name);
		return;
	}
	for (int i = 0; i < TARGETS; i++)
		try_untrack(WSET_BY_PID(board->targets[i]));
	if (!began_empty) {
		ksft_test_result_skip("%s: it has other targets\n", name);
		return;
	}
	while (!is_empty(status = fresh_status()) && monotonic_ns() < until_ns)
		sleep_ns(10 * MSEC);
	ksft_test_result(is_empty(status),
			 "%s: %lu bytes, %lu targets, %lu timers\n", name,
			 status.memory_bytes, status.running + status.exited,
			 status.timers);
}

int main(int argc, char **argv)
{
	bool began_empty;

	board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (board == MAP_FAILED)
		fatal("cannot map shared memory: %m");
	if (argc == 2 && !strcmp(argv[1], AFTER_EXEC)) {
		live_a_little();
		return 0;
	}
	parse_options(argc, argv);
	ksft_print_header();
	ksft_print_msg("seed %u, %u s\n", board->seed, seconds);
	began_empty = is_empty(status_of_module());
	prepare_hugetlb();
	prepare_cgroups();
	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);

	start_workers();
	supervise();

	report_activities();
	ksft_test_result(board->words_checked && !board->words_changed,
			 "memory is unchanged: %lu of %lu words differ\n",
			 (unsigned long)board->words_changed,
			 (unsigned long)board->words_checked);
	ksft_test_result(!board->failures, "no worker fails\n");
	ksft_test_result(!hung, "nothing hangs\n");
	report_memory(began_empty);
	close(board->hugetlb_file);
	undo_all();
	ksft_exit(!ksft_get_fail_cnt());
}
