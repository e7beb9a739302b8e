// SPDX-License-Identifier: GPL-2.0
/* The processes and threads that run the activities. */
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "stress.h"

/* Until an activity has counted once, it is tried again soon. */
#define EAGER_NAP_MS 400
/* In one target. With more, a slow kernel only queues them on the mmap lock. */
#define ROUNDS_AT_ONCE 4
/* The others rest in proportion to their rounds, so a slow kernel keeps up. */
#define REST_PER_WORK 6
#define MAX_REST_MS 60000
#define STOP_POLL_MS 200UL

struct board *board;
unsigned int target_number;

static sem_t turns;
static pthread_barrier_t threads_started;
static __thread struct tally *own_tally;

void fail(const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dprintf(STDOUT_FILENO, "# %s: %s\n",
		own_tally ? own_tally->activity->name : "worker", text);
	if (own_tally)
		own_tally->busy_since_ns[target_number] = 0;
	board->failures++;
	_exit(1);
}

bool lacks(const char *reason)
{
	own_tally->lacking = reason;
	return false;
}

void nap_up_to(unsigned int ms)
{
	uint64_t left = random_below(ms * MSEC);

	while (left && !board->stop) {
		uint64_t part = left % (STOP_POLL_MS * MSEC) ?:
					STOP_POLL_MS * MSEC;

		sleep_ns(part);
		left -= part;
	}
}

static bool run_round(struct tally *tally)
{
	bool ran;

	tally->busy_since_ns[target_number] = monotonic_ns();
	ran = tally->activity->round();
	tally->busy_since_ns[target_number] = 0;
	tally->tries++;
	return ran;
}

/* What a target does counts only if it is being tracked. */
static bool run_round_in_target(struct tally *tally)
{
	bool ran;

	while (sem_wait(&turns))
		;
	/* Rounds that nobody watches would only hold up the next baseline. */
	while (!board->stop && !is_tracked(getpid()))
		nap_up_to(400);
	ran = !board->stop && run_round(tally);
	sem_post(&turns);
	return ran && is_tracked(getpid());
}

static bool run_round_and_rest(struct tally *tally)
{
	uint64_t start_ns = monotonic_ns();
	bool ran = run_round(tally);

	if (ran && tally->rounds)
		nap_up_to(1 + MIN(REST_PER_WORK * (monotonic_ns() - start_ns) /
					  MSEC,
				  MAX_REST_MS));
	return ran;
}

static void run_rounds(struct tally *tally, bool (*run)(struct tally *tally))
{
	own_tally = tally;
	random_seed(board->seed,
		    (tally - board->tallies) * TARGETS + target_number);
	while (!board->stop && !tally->lacking) {
		tally->rounds += run(tally);
		nap_up_to(tally->rounds ? tally->activity->nap_ms :
					  EAGER_NAP_MS);
	}
}

static void *run_thread(void *tally)
{
	pthread_barrier_wait(&threads_started);
	run_rounds(tally, run_round_in_target);
	return NULL;
}

/* Returns 0 in the new process. */
static pid_t fork_worker(void)
{
	pid_t pid = fork();

	if (pid < 0)
		fatal("cannot fork: %m");
	if (!pid)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pid;
}

/* Runs the first @count activities at once. */
static void be_target(size_t count)
{
	pthread_t threads[MAX_ACTIVITIES];

	sem_init(&turns, 0, ROUNDS_AT_ONCE);
	mallopt(M_ARENA_MAX, 2 * MAX_ACTIVITIES);
	pthread_barrier_init(&threads_started, NULL, count + 1);
	for (size_t i = 0; i < count; i++)
		MUST(!pthread_create(&threads[i], NULL, run_thread,
				     &board->tallies[i]));
	pthread_barrier_wait(&threads_started);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	_exit(0);
}

/* Returns the number of activities so far. */
static size_t enlist(const struct activity *list)
{
	static size_t count;

	for (; list->name; list++)
		board->tallies[count++].activity = list;
	return count;
}

/* The last target has no hints. */
static void start_targets(size_t plain, size_t hinted)
{
	for (unsigned int i = 0; i < TARGETS; i++) {
		pid_t pid = fork_worker();

		if (pid) {
			board->targets[i] = pid;
			continue;
		}
		target_number = i;
		if (i == TARGETS - 1)
			be_target(plain);
		publish_hints();
		be_target(hinted);
	}
}

void start_workers(void)
{
	size_t plain, hinted, all;

	enlist(mapping_activities);
	enlist(paging_activities);
	enlist(file_activities);
	plain = enlist(child_activities);
	hinted = enlist(hint_activities);
	enlist(death_activities);
	enlist(stress_ng_activities);
	enlist(group_activities);
	enlist(overlap_activities);
	enlist(split_activities);
	enlist(tracker_activities);
	enlist(reader_activities);
	all = enlist(machine_activities);

	start_targets(plain, hinted);
	for (size_t i = hinted; i < all; i++) {
		if (fork_worker())
			continue;
		run_rounds(&board->tallies[i], run_round_and_rest);
		_exit(0);
	}
}
