// SPDX-License-Identifier: GPL-2.0
/* record --stacks -- CMD: reads the rings of the preloaded library. */
#include <errno.h>
#include <signal.h>

#include "cli/errors.h"
#include "cli/launch/preloading.h"
#include "cli/record/absentees.h"
#include "cli/record/source_symbols.h"
#include "cli/record/stack_request.h"
#include "lib/heap/ring_decoder.h"
#include "lib/util.h"

#define UPKEEP_NS (200 * NSEC_PER_MSEC)
/* For a thread that is in the middle of an event when the recording ends. */
#define LAST_WAIT_US 20000
/* How far the coarse clock can lag, with room to spare. */
#define COARSE_CLOCK_NS (50 * NSEC_PER_MSEC)

struct process {
	struct wset_ring_reader reader;
	struct wset_ring_decoder decoder;
	uint64_t dropped; /* by the library, as of the last upkeep */
	uint32_t gaps[RING_GAPS]; /* likewise */
};

static struct {
	bool listening, called, misplaced;
	struct wset_heap_writer *writer;
	GHashTable *processes; /* by PID */
	GHashTable *pids; /* by ring id, while a child may yet name it */
	struct absentees *absentees;
	uint64_t start_ns, upkeep_ns, lost, ringless, gaps[RING_GAPS];
} heap;

static void process_free(void *data)
{
	struct process *process = data;

	wset_ring_close(&process->reader);
	wset_ring_decoder_release(&process->decoder);
	g_free(process);
}

static void process_drain(struct process *process,
			  const struct recorder *recorder, bool last)
{
	wset_ring_drain(&process->reader, recorder->now_ns, last,
			wset_ring_decode, &process->decoder);
	heap.lost += process->reader.skipped + process->decoder.unusable;
	process->reader.skipped = 0;
	process->decoder.unusable = 0;
}

static void process_count_dropped(struct process *process)
{
	uint64_t dropped = MAX(process->reader.ring->lost, process->dropped);

	heap.lost += dropped - process->dropped;
	process->dropped = dropped;
	for (int i = 0; i < RING_GAPS; i++) {
		uint32_t count = process->reader.ring->gaps[i];

		heap.gaps[i] += MAX(count, process->gaps[i]) - process->gaps[i];
		process->gaps[i] = MAX(count, process->gaps[i]);
	}
}

static void process_end(struct process *process,
			const struct recorder *recorder)
{
	process_count_dropped(process);
	process_drain(process, recorder, true);
}

/*
 * A process in another time namespace has made its ring at an impossible time. How
 * far its clock is ahead is then known to within our delay in taking its call.
 */
static uint64_t clock_lead_of(const struct ring *ring, uint64_t now_ns)
{
	uint64_t made_ns = ring->made_ns;

	if (made_ns <= now_ns && made_ns + COARSE_CLOCK_NS >= heap.start_ns)
		return 0;
	return made_ns - now_ns;
}

static void process_begin(const struct arrival *arrival,
			  const struct wset_ring_reader *reader,
			  uint64_t lead_ns)
{
	pid_t pid = arrival->pid;
	struct process *process = g_new0(struct process, 1);
	const struct ring *ring = reader->ring;
	pid_t parent = GPOINTER_TO_INT(g_hash_table_lookup(
		heap.pids, GSIZE_TO_POINTER(ring->parent_id)));
	const struct wset_heap_event first = {
		.time_ns = arrival->time_ns,
		.kind = parent ? WSET_HEAP_FORK : WSET_HEAP_EXEC,
		.pid = pid,
		.parent = parent,
	};

	process->reader = *reader;
	wset_ring_decoder_init(&process->decoder, heap.writer,
			       recorder_symbolizer(), &first);
	process->decoder.lead_ns = lead_ns;
	g_hash_table_insert(heap.processes, GINT_TO_POINTER(pid), process);
	g_hash_table_insert(heap.pids, GSIZE_TO_POINTER(ring->id),
			    GINT_TO_POINTER(pid));
	heap.misplaced |= ring->misplaced != 0;
}

static bool follows_children(const struct recorder *recorder)
{
	return recorder->track.cgroup ||
	       (recorder->track.options & WSET_OPT_CHILDREN);
}

static bool is_followed(const struct recorder *recorder, pid_t pid)
{
	return pid == recorder->pid || follows_children(recorder);
}

/* A second ring from one PID means an exec, or that the PID is another's now. */
static void arrive(pid_t pid, int ring_fd, void *context)
{
	struct process *before =
		g_hash_table_lookup(heap.processes, GINT_TO_POINTER(pid));
	const struct recorder *recorder = context;
	struct arrival arrival = { .time_ns = recorder_clock(), .pid = pid };
	struct wset_ring_reader reader;

	if (before) {
		process_end(before, recorder);
		g_hash_table_remove(heap.processes, GINT_TO_POINTER(pid));
	}
	if (wset_ring_open(&reader, ring_fd)) {
		uint64_t lead_ns = clock_lead_of(reader.ring, arrival.time_ns);

		if (!lead_ns)
			arrival.time_ns = reader.ring->start_ns;
		arrival.forked = reader.ring->parent_id;
		if (is_followed(recorder, pid))
			process_begin(&arrival, &reader, lead_ns);
		else
			wset_ring_close(&reader);
	} else {
		heap.ringless += is_followed(recorder, pid);
	}
	heap.called = true;
	absentees_arrive(heap.absentees, &arrival);
}

static void drain(gpointer pid G_GNUC_UNUSED, gpointer process,
		  gpointer recorder)
{
	process_drain(process, recorder, false);
}

static gboolean end_if_gone(gpointer pid, gpointer process, gpointer recorder)
{
	bool gone = kill(GPOINTER_TO_INT(pid), 0) && errno == ESRCH;

	if (gone)
		process_end(process, recorder);
	else
		process_count_dropped(process);
	return gone;
}

/* A space is kept for as long as any that was forked from it. */
static gboolean is_forgotten(gpointer id G_GNUC_UNUSED, gpointer pid,
			     gpointer context)
{
	const struct recorder *recorder = context;

	return !g_hash_table_contains(heap.processes, pid) &&
	       !wset_spaces_find(recorder->spaces, GPOINTER_TO_INT(pid), 0);
}

static void write_pending(struct recorder *recorder)
{
	wset_heap_writer_flush(heap.writer);
	recorder_lost(
		recorder, WSET_HEAP_GAP, heap.lost,
		"a thread was ended as it logged an allocation, or the recorder stood still for long; that memory may be charged to the wrong stack, or to none");
	recorder_lost(
		recorder, "processes' stacks", heap.ringless,
		"they had no room for the preloaded library's buffers; raise ulimit -n, -f, -d and -v");
	recorder_lost(
		recorder, "sandboxed processes' stacks",
		follows_children(recorder) ? heap.gaps[RING_GAP_SANDBOX] : 0,
		"they were forked under a seccomp filter, which might have killed them for calling the recorder; turn the program's sandbox off, or use --first-touch");
	recorder_lost(
		recorder, "forked processes' stacks",
		follows_children(recorder) ? heap.gaps[RING_GAP_UNHEARD] : 0,
		"they could not call the recorder, as from another network namespace or with no descriptor to spare; use --first-touch");
	recorder_lost(
		recorder, "programs' allocations",
		heap.gaps[RING_GAP_OWN_MALLOC],
		"they have a malloc of their own, as when a sanitizer or an allocator is linked in, so what that does not pass on shows only as its calls of mmap; use --first-touch");
	recorder_lost(
		recorder, "libraries' allocations", heap.gaps[RING_GAP_BYPASS],
		"they were asked for with RTLD_DEEPBIND or dlmopen, so what they allocate has no stack, and what they free seems to be held; use --first-touch");
	memset(heap.gaps, 0, sizeof(heap.gaps));
	heap.lost = 0;
	heap.ringless = 0;
}

static bool heap_prepare(struct recorder *recorder)
{
	char *const *program = recorder->request->program;
	enum wset_heap_origin origin = stacks_origin(recorder);
	int err;

	if (origin == WSET_HEAP_NONE)
		return true;
	if (origin == WSET_HEAP_FAULTS &&
	    recorder->track.options & WSET_OPT_HINTED_ONLY) {
		complain(
			"with --lines, the first touches would be Valgrind's; use --stacks");
		return false;
	}
	/* Attribution needs every page, whichever way the stacks come. */
	if (!recorder->track.has_budget && !recorder->track.has_shift) {
		recorder->track.has_budget = true;
		recorder->track.budget_ppm = WSET_BUDGET_EXACT;
	}
	if (origin == WSET_HEAP_FAULTS)
		return true;
	if (!preload_into(program[0], "--stacks"))
		return false;
	err = wset_channel_offer_rings(&recorder->channel);
	if (err)
		complain("cannot make a socket for --stacks: %s",
			 strerror(-err));
	heap.listening = !err;
	return heap.listening;
}

static bool heap_start(struct recorder *recorder)
{
	if (!heap.listening)
		return true;
	heap.start_ns = recorder_clock();
	heap.writer =
		wset_heap_writer_new(recorder->writer, WSET_HEAP_ALLOCATIONS);
	heap.processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
	heap.pids = g_hash_table_new(NULL, NULL);
	heap.absentees = absentees_new(recorder);
	recorder->channel.arrive = arrive;
	recorder->channel.context = recorder;
	return true;
}

static void heap_forget(const struct wset_space *space, bool last)
{
	if (heap.writer)
		absentees_forget(heap.absentees, space, last);
}

static void heap_poll(struct recorder *recorder)
{
	if (!heap.writer)
		return;
	g_hash_table_foreach(heap.processes, drain, recorder);
	if (recorder->now_ns - heap.upkeep_ns < UPKEEP_NS)
		return;
	heap.upkeep_ns = recorder->now_ns;
	absentees_keep_up(heap.absentees);
	g_hash_table_foreach_remove(heap.pids, is_forgotten, recorder);
	g_hash_table_foreach_remove(heap.processes, end_if_gone, recorder);
	write_pending(recorder);
}

static gboolean end_anyway(gpointer pid G_GNUC_UNUSED, gpointer data,
			   gpointer recorder)
{
	struct process *process = data;

	process_count_dropped(process);
	process->reader.ring->closed = true;
	process_drain(process, recorder, false);
	if (wset_ring_is_stalled(&process->reader)) {
		g_usleep(LAST_WAIT_US);
		process_drain(process, recorder, true);
	}
	return TRUE;
}

static void heap_finish(struct recorder *recorder)
{
	if (!heap.writer)
		return;
	g_hash_table_foreach_remove(heap.processes, end_anyway, recorder);
	write_pending(recorder);
	if (heap.called)
		absentees_report(heap.absentees);
	else
		recorder_missing(
			recorder, "stacks",
			"the program did not load the preloaded library, as when it needs musl or a glibc before 2.35, or a script's interpreter is static or setuid; use --first-touch");
	if (heap.misplaced)
		recorder_missing(
			recorder, "place for the preloaded library's memory",
			"its address range was taken, as by a sanitizer, so some 5 MiB a process are counted as the program's");
}

static void heap_release(void)
{
	if (heap.writer) {
		g_hash_table_unref(heap.processes);
		g_hash_table_unref(heap.pids);
		absentees_free(heap.absentees);
		wset_heap_writer_free(heap.writer);
	}
	memset(&heap, 0, sizeof(heap));
}

const struct source heap_source = {
	.options = stack_options,
	.prepare = heap_prepare,
	.start = heap_start,
	.forget = heap_forget,
	.poll = heap_poll,
	.finish = heap_finish,
	.release = heap_release,
};
