// SPDX-License-Identifier: GPL-2.0
#include "cli/record/perf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/procfs/procfs.h"
#include "lib/cgroup/cgroup.h"

#define MIN_RING_BYTES (64U << 10)
#define WAKE_SHARE 16
/* A thread may start another before it is watched itself. */
#define ATTACH_ROUNDS 3

struct ring {
	int cpu, fd;
	struct perf_event_mmap_page *page; /* the data follows it */
	size_t bytes;
	/* While it is drained. */
	uint64_t first, tail, head;
	uint64_t time_ns; /* of the record at @tail */
};

struct perf {
	struct recorder *recorder;
	struct perf_event_attr event;
	GArray *rings, *fds;
	uint64_t wrapped[(UINT16_MAX + 1) / sizeof(uint64_t)];
	bool crowded; /* a ring may have been full since @lost was read */
	uint64_t lost;
};

static int open_event(const struct perf_event_attr *event, pid_t pid, int cpu,
		      unsigned long flags)
{
	long fd = syscall(SYS_perf_event_open, event, pid, cpu, -1,
			  flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

/* It belongs to an idle event of our own, which outlives any thread. */
static int open_ring(struct ring *ring)
{
	struct perf_event_attr idle = {
		.size = sizeof(idle),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = ring->bytes / WAKE_SHARE,
	};
	int err;

	ring->fd = open_event(&idle, 0, ring->cpu, 0);
	if (ring->fd < 0)
		return ring->fd;
	ring->page = mmap(NULL, WSET_PAGE_SIZE + ring->bytes,
			  PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	if (ring->page != MAP_FAILED)
		return 0;
	err = errno == EPERM ? -ENOMEM : -errno;
	close(ring->fd);
	return err;
}

static void close_ring(void *data)
{
	struct ring *ring = data;

	munmap(ring->page, WSET_PAGE_SIZE + ring->bytes);
	close(ring->fd);
}

static int open_rings(struct perf *perf, size_t bytes)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	g_array_set_size(perf->rings, 0);
	for (int cpu = 0; cpu < cpus; cpu++) {
		struct ring ring = { .cpu = cpu, .bytes = bytes };
		int err = open_ring(&ring);

		if (err == -ENODEV)
			continue;
		if (err)
			return err;
		g_array_append_val(perf->rings, ring);
		recorder_watch(perf->recorder, ring.fd);
	}
	return 0;
}

static int watch(struct perf *perf, pid_t pid, unsigned long flags)
{
	for (size_t i = 0; i < perf->rings->len; i++) {
		const struct ring *ring =
			&g_array_index(perf->rings, struct ring, i);
		int fd = open_event(&perf->event, pid, ring->cpu, flags);

		/* The thread has just exited, or the CPU is offline. */
		if (fd == -ESRCH || fd == -ENODEV)
			continue;
		if (fd < 0)
			return fd;
		g_array_append_val(perf->fds, fd);
		if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return -errno;
	}
	return 0;
}

static int watch_cgroup(struct perf *perf, const char *cgroup)
{
	g_autofree char *path = wset_cgroup_file(cgroup, ".");
	int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1, err;

	if (fd < 0)
		return -ENOENT;
	err = watch(perf, fd, PERF_FLAG_PID_CGROUP);
	close(fd);
	return err;
}

static int watch_new_threads(struct perf *perf, pid_t pid, GHashTable *seen)
{
	g_autoptr(GArray) threads = procfs_threads(pid);
	int err = 0;

	for (size_t i = 0; !err && i < threads->len; i++) {
		pid_t thread = g_array_index(threads, pid_t, i);

		if (g_hash_table_add(seen, GINT_TO_POINTER(thread)))
			err = watch(perf, thread, 0);
	}
	return err;
}

/* It takes a descriptor for each thread and CPU. */
static void allow_many_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int watch_running(struct perf *perf)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	int err = 0;

	allow_many_files();
	for (int round = 0; round < ATTACH_ROUNDS; round++) {
		g_autoptr(GArray) pids = procfs_family(perf->recorder->family,
						       &perf->recorder->track);
		unsigned int before = g_hash_table_size(seen);

		for (size_t i = 0; !err && i < pids->len; i++)
			err = watch_new_threads(
				perf, g_array_index(pids, pid_t, i), seen);
		if (err || g_hash_table_size(seen) == before)
			break;
	}
	return err;
}

static int watch_target(struct perf *perf)
{
	const struct recorder *recorder = perf->recorder;
	struct perf_event_attr *event = &perf->event;

	event->size = sizeof(*event);
	event->sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	event->sample_id_all = 1;
	event->read_format = PERF_FORMAT_LOST;
	event->use_clockid = 1;
	event->clockid = CLOCK_MONOTONIC;
	event->disabled = 0;
	if (recorder->track.cgroup)
		return watch_cgroup(perf, recorder->track.cgroup);
	event->inherit = 1;
	event->inherit_thread = !(recorder->track.options & WSET_OPT_CHILDREN);
	if (!recorder->request->program)
		return watch_running(perf);
	event->disabled = 1;
	event->enable_on_exec = 1;
	return watch(perf, recorder->pid, 0);
}

static void close_fd(void *fd)
{
	close(*(int *)fd);
}

int perf_open(struct perf **result, struct recorder *recorder,
	      const struct perf_event_attr *event, size_t ring_bytes)
{
	struct perf *perf = g_new0(struct perf, 1);
	int err;

	perf->recorder = recorder;
	perf->event = *event;
	perf->rings = g_array_new(false, false, sizeof(struct ring));
	g_array_set_clear_func(perf->rings, close_ring);
	perf->fds = g_array_new(false, false, sizeof(int));
	g_array_set_clear_func(perf->fds, close_fd);
	/* Without privilege, rings count against the limit on locked memory. */
	do {
		err = open_rings(perf, ring_bytes);
		ring_bytes /= 2;
	} while (err == -ENOMEM && ring_bytes >= MIN_RING_BYTES);
	if (!err)
		err = watch_target(perf);
	*result = err ? NULL : perf;
	if (err)
		perf_close(perf);
	return err;
}

void perf_close(struct perf *perf)
{
	if (!perf)
		return;
	g_array_unref(perf->fds);
	g_array_unref(perf->rings);
	g_free(perf);
}

/* Records are aligned, so a word never wraps. */
static const void *word_at(const struct ring *ring, uint64_t position)
{
	return (const char *)ring->page + WSET_PAGE_SIZE +
	       (position & (ring->bytes - 1));
}

/*
 * A later record waits, since one that it follows from may reach another ring
 * after we have looked there.
 */
static bool has_due_record(const struct perf *perf, struct ring *ring)
{
	const struct perf_event_header *header = word_at(ring, ring->tail);
	size_t word = perf->event.sample_type & PERF_SAMPLE_IP ? 3 : 2;

	if (ring->tail == ring->head)
		return false;
	if (header->type != PERF_RECORD_SAMPLE)
		word = header->size / sizeof(uint64_t) - 1;
	ring->time_ns = *(const uint64_t *)word_at(
		ring, ring->tail + word * sizeof(uint64_t));
	return ring->time_ns <= perf->recorder->now_ns;
}

static void give_record(struct perf *perf, struct ring *ring,
			perf_take_fn *take, void *context)
{
	const struct perf_event_header *record = word_at(ring, ring->tail);
	size_t room = ring->bytes - (ring->tail & (ring->bytes - 1));
	size_t size = record->size;

	if (size > room) {
		memcpy(mempcpy(perf->wrapped, record, room), word_at(ring, 0),
		       size - room);
		record = (const void *)perf->wrapped;
	}
	take(record, ring->time_ns, context);
	ring->tail += size;
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

static uint64_t head_of(const struct ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static size_t earliest(const GPtrArray *rings)
{
	struct ring *const *ring = (struct ring *const *)rings->pdata;
	size_t best = 0;

	for (size_t i = 1; i < rings->len; i++)
		if (ring[i]->time_ns < ring[best]->time_ns)
			best = i;
	return best;
}

void perf_drain(struct perf *perf, perf_take_fn *take, void *context)
{
	g_autoptr(GPtrArray) due = g_ptr_array_new();
	struct ring *rings = (struct ring *)perf->rings->data;

	for (size_t i = 0; i < perf->rings->len; i++) {
		rings[i].first = rings[i].tail;
		rings[i].head = head_of(&rings[i]);
		if (has_due_record(perf, &rings[i]))
			g_ptr_array_add(due, &rings[i]);
	}
	while (due->len) {
		size_t next = earliest(due);

		give_record(perf, due->pdata[next], take, context);
		if (!has_due_record(perf, due->pdata[next]))
			g_ptr_array_remove_index_fast(due, next);
	}
	for (size_t i = 0; i < perf->rings->len; i++)
		perf->crowded |= head_of(&rings[i]) - rings[i].first >=
				 rings[i].bytes / 4;
}

/* PERF_RECORD_LOST would miss a loss that no record follows. */
uint64_t perf_take_lost(struct perf *perf)
{
	uint64_t before = perf->lost, sum = 0;

	if (!perf->crowded)
		return 0;
	perf->crowded = false;
	for (size_t i = 0; i < perf->fds->len; i++) {
		struct {
			uint64_t count, lost;
		} figures;

		if (read(g_array_index(perf->fds, int, i), &figures,
			 sizeof(figures)) == sizeof(figures))
			sum += figures.lost;
	}
	perf->lost = MAX(before, sum);
	return perf->lost - before;
}
