/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests here add to the frame of the tests in measure/. */
#ifndef GROUPS_GROUPS_H
#define GROUPS_GROUPS_H

#include "harden/support/cgroup.h"
#include "measure/measure.h"

#define WORKERS 4
/* A forked heir maps its libraries anew, and that makes them young. */
#define HEIR_PAGES EXEC_PAGES

#define track_tree(pid, ...) \
	track_manual(pid, .options = WSET_OPT_CHILDREN, __VA_ARGS__)
#define track_cgroup(group, ...) \
	track_manual(0, .cgroup = cgroup_name(group), __VA_ARGS__)

/* Puppets in a new cgroup. They inherit what the test has mapped by now. */
struct crew {
	struct cgroup group;
	struct puppet workers[WORKERS];
};

/* Defines a test that starts puppets of its own. */
#define TEST_CREW(name) TEST_F_TIMEOUT(wset, name, TEST_SECONDS)

#define for_each_worker(worker, crew)                 \
	for (struct puppet *worker = (crew)->workers; \
	     worker < (crew)->workers + WORKERS; worker++)

static inline void crew_start(struct crew *crew)
{
	cgroup_make(&crew->group, GIB);
	for_each_worker(worker, crew) {
		puppet_start(worker);
		cgroup_set(&crew->group, "cgroup.procs", worker->pid);
	}
}

static inline int memory_file(size_t size)
{
	int fd = memfd_create("shared", 0);

	if (fd < 0 || ftruncate(fd, (off_t)size))
		fatal("cannot make shared memory: %m");
	return fd;
}

/* Private memory of the test's own, filled, for later puppets to inherit. */
static inline unsigned long bequeath(size_t size)
{
	char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED || madvise(start, size, MADV_NOHUGEPAGE))
		fatal("cannot map memory: %m");
	for (size_t offset = 0; offset < size; offset += PAGE)
		start[offset] = 1;
	return (unsigned long)start;
}

/* Returns once the module watches the heir, so that none of its work is early. */
static inline void fork_heir(struct puppet *puppet, uint64_t id)
{
	struct wset_target heir;

	puppet_hand_over(puppet, HEIR_FORK);
	WAIT_UNTIL(!wset_client_target(
		client(), WSET_BY_MEMBER(id, target_of(id).processes), &heir));
}

static inline struct wset_sample member_last(uint64_t id, uint64_t member,
					     unsigned int level)
{
	struct wset_level levels[WSET_LEVELS];

	if (wset_client_levels(client(), WSET_BY_MEMBER(id, member), levels))
		fatal("member %lu: %s", member, wset_client_message(client()));
	return levels[level].last;
}

static inline void stop(uint64_t id)
{
	if (wset_client_stop(client(), WSET_BY_ID(id)))
		fatal("stop: %s", wset_client_message(client()));
}

#endif /* GROUPS_GROUPS_H */
