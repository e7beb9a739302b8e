// SPDX-License-Identifier: GPL-2.0
/* Mappings, forks and execs, as perf_event_open() tells of them. */
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "lib/procfs/procfs.h"
#include "cli/record/source_mappings.h"
#include "lib/recording/records.h"

#define RING_BYTES (512U << 10)
/* How far above the program the kernel may start the heap. */
#define HEAP_REACH ((1ULL << 30) + WSET_PAGE_SIZE)

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t address, size, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3];
			uint8_t build_id[WSET_BUILD_ID_MAX];
		};
	};
	uint32_t prot, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char comm[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent, tid, parent_tid;
};

/* Where the program lies, from an exec until its heap appears. */
struct image {
	uint64_t start, end;
};

struct mapping_events {
	struct recorder *recorder;
	struct perf *perf;
	GHashTable *images; /* by PID */
};

/*
 * The kernel announces the first brk() before it knows that for the heap. It is
 * the first anonymous mapping a little above the program.
 */
static void recognise_heap(struct mapping_events *events,
			   struct wset_mapping *mapping)
{
	void *key = GINT_TO_POINTER(mapping->pid);
	struct image *image = g_hash_table_lookup(events->images, key);

	if (!image)
		return;
	if (!image->end && mapping->path[0] == '/')
		*image = (struct image){ mapping->start, mapping->end };
	if (!image->end || mapping->start < image->start)
		return;
	if (mapping->start <= image->end || mapping->path[0] == '/') {
		if (mapping->start <= image->end + HEAP_REACH)
			image->end = MAX(image->end, mapping->end);
	} else if (mapping->start <= image->end + HEAP_REACH) {
		if (!mapping->path[0] && mapping->prot & PROT_WRITE)
			mapping->path = "[heap]";
		g_hash_table_remove(events->images, key);
	}
}

/* A process that has joined the cgroup may map before a scan finds it. */
static void find_process(struct recorder *recorder, pid_t pid, uint64_t time_ns)
{
	struct process_state state = { 0 };
	struct wset_process process = { time_ns, pid, .comm = state.comm };

	if (wset_spaces_find(recorder->spaces, pid, time_ns))
		return;
	procfs_state(pid, &state);
	mappings_begin(recorder, &process);
}

static void take_mmap(struct mapping_events *events,
		      const struct mmap_record *record, uint64_t time_ns)
{
	struct wset_mapping mapping = {
		.time_ns = time_ns,
		.pid = (pid_t)record->pid,
		.start = record->address,
		.end = record->address + record->size,
		.prot = record->prot,
		.shared = record->flags & MAP_SHARED,
		.path = strcmp(record->path, "//anon") ? record->path : "",
	};

	if (mapping.end > WSET_MAX_ADDRESS)
		return;
	if (mapping.path[0] == '/')
		mapping.offset = record->offset;
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping.build_id_size =
			MIN(record->build_id_size, WSET_BUILD_ID_MAX);
		memcpy(mapping.build_id, record->build_id,
		       mapping.build_id_size);
	} else {
		mapping.device = makedev(record->major, record->minor);
		mapping.inode = record->inode;
	}
	find_process(events->recorder, mapping.pid, time_ns);
	recognise_heap(events, &mapping);
	mappings_add(events->recorder, &mapping);
}

static void take_exec(struct mapping_events *events,
		      const struct comm_record *record, uint64_t time_ns)
{
	struct wset_process process = {
		.time_ns = time_ns,
		.pid = (pid_t)record->pid,
		.origin = WSET_ORIGIN_EXEC,
		.comm = record->comm,
	};

	mappings_begin(events->recorder, &process);
	g_hash_table_insert(events->images, GINT_TO_POINTER(process.pid),
			    g_new0(struct image, 1));
}

static void take_fork(struct recorder *recorder,
		      const struct task_record *record, uint64_t time_ns)
{
	const struct wset_space *parent = wset_spaces_find(
		recorder->spaces, (pid_t)record->parent, time_ns);
	struct wset_process process = {
		.time_ns = time_ns,
		.pid = (pid_t)record->pid,
		.parent = (pid_t)MIN(record->parent, INT32_MAX),
		.origin = WSET_ORIGIN_FORK,
		.comm = parent ? parent->process.comm : "",
	};
	bool followed = recorder->track.cgroup ||
			recorder->track.options & WSET_OPT_CHILDREN;

	if (followed && record->pid == record->tid)
		mappings_begin(recorder, &process);
}

static void take_exit(struct mapping_events *events,
		      const struct task_record *record, uint64_t time_ns)
{
	if ((pid_t)record->pid == events->recorder->pid)
		events->recorder->exit_ns = time_ns;
	mappings_note_exit((pid_t)record->pid, time_ns);
	if (record->pid == record->tid)
		g_hash_table_remove(events->images,
				    GINT_TO_POINTER(record->pid));
}

static void take(const struct perf_event_header *header, uint64_t time_ns,
		 void *context)
{
	const struct task_record *task = (const void *)header;
	struct mapping_events *events = context;

	/* It is in another PID namespace. All four begin with the PID. */
	if ((pid_t)task->pid <= 0)
		return;
	if (header->type == PERF_RECORD_MMAP2)
		take_mmap(events, (const void *)header, time_ns);
	else if (header->type == PERF_RECORD_FORK)
		take_fork(events->recorder, task, time_ns);
	else if (header->type == PERF_RECORD_EXIT)
		take_exit(events, task, time_ns);
	else if (header->type == PERF_RECORD_COMM &&
		 header->misc & PERF_RECORD_MISC_COMM_EXEC)
		take_exec(events, (const void *)header, time_ns);
}

int mapping_events_open(struct mapping_events **events,
			struct recorder *recorder)
{
	static const struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap_data = 1,
		.mmap2 = 1,
		.build_id = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
	};
	struct perf *perf;
	int err = perf_open(&perf, recorder, &event, RING_BYTES);

	if (err)
		return err;
	*events = g_new(struct mapping_events, 1);
	**events = (struct mapping_events){
		.recorder = recorder,
		.perf = perf,
		.images = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	return 0;
}

void mapping_events_drain(struct mapping_events *events)
{
	perf_drain(events->perf, take, events);
	recorder_lost(
		events->recorder, "mapping events",
		perf_take_lost(events->perf),
		"the recorder fell behind, so short-lived mappings may be unnamed or misnamed; give it a CPU of its own");
}

void mapping_events_close(struct mapping_events *events)
{
	perf_close(events->perf);
	g_hash_table_unref(events->images);
	g_free(events);
}
