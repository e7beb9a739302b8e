// SPDX-License-Identifier: GPL-2.0
/* First-touch stacks: the stack of each page fault. */
#include <asm/perf_regs.h>
#include <errno.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/record/perf.h"
#include "cli/record/source_symbols.h"
#include "cli/record/stack_request.h"
#include "lib/heap/toucher.h"
#include "lib/util.h"

#define PAGE_BYTES 4096ULL
#define STACK_BYTES 8192
#define UPKEEP_NS (200 * NSEC_PER_MSEC)

/* For all CPUs. Each fault takes STACK_BYTES, and they come in bursts. */
#define RINGS_MAX_BYTES (256UL << 20)
#define RINGS_MAX_SHARE 16 /* of the machine's memory */
#define RING_MIN_BYTES (128UL << 10)
#define MAJOR_RING_SHARE 16

/* By rising perf number, which is the order in a sample. */
static const struct {
	unsigned int perf, dwarf;
} registers[WSET_REGISTERS] = {
	{ PERF_REG_X86_AX, 0 },
	{ PERF_REG_X86_BX, 3 },
	{ PERF_REG_X86_CX, 2 },
	{ PERF_REG_X86_DX, 1 },
	{ PERF_REG_X86_SI, 4 },
	{ PERF_REG_X86_DI, 5 },
	{ PERF_REG_X86_BP, 6 },
	{ PERF_REG_X86_SP, WSET_REGISTER_SP },
	{ PERF_REG_X86_IP, WSET_REGISTER_PC },
	{ PERF_REG_X86_R8, 8 },
	{ PERF_REG_X86_R9, 9 },
	{ PERF_REG_X86_R10, 10 },
	{ PERF_REG_X86_R11, 11 },
	{ PERF_REG_X86_R12, 12 },
	{ PERF_REG_X86_R13, 13 },
	{ PERF_REG_X86_R14, 14 },
	{ PERF_REG_X86_R15, 15 },
};

/* A thread with no registers of user space gives a shorter one. */
struct sample {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time_ns, address;
	uint64_t abi, registers[WSET_REGISTERS];
	uint64_t stack_room; /* under STACK_BYTES near the top of all addresses */
	uint8_t stack[];
};

struct sample_end {
	uint64_t stack_size;
	uint64_t page_size;
};

static struct {
	/* These come after a fault, when the size of its page is known. */
	struct perf *minor, *major;
	struct wset_heap_writer *writer;
	struct wset_touchers *touchers;
	uint64_t upkeep_ns, lost;
} faults;

/* What follows the stack, or NULL if the sample has none. */
static const struct sample_end *end_of(const struct sample *sample)
{
	size_t fixed = sizeof(*sample) + sizeof(struct sample_end);

	if (sample->header.size < fixed ||
	    sample->header.size - fixed != sample->stack_room)
		return NULL;
	return (const void *)(sample->stack + sample->stack_room);
}

static void take_sample(const struct perf_event_header *record,
			uint64_t time_ns, void *context)
{
	const struct sample *sample = (const void *)record;
	const struct recorder *recorder = context;
	struct wset_snapshot snapshot = { .time_ns = time_ns };
	struct wset_heap_event event = { .time_ns = time_ns,
					 .kind = WSET_HEAP_TOUCH };
	const struct wset_space *space = NULL;
	const struct sample_end *end;

	if (record->type != PERF_RECORD_SAMPLE)
		return;
	end = end_of(sample);
	if (end)
		space = wset_spaces_find(recorder->spaces, sample->pid,
					 time_ns);
	if (!space) {
		faults.lost++;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		snapshot.registers[registers[i].dwarf] = sample->registers[i];
	snapshot.stack = sample->stack;
	snapshot.stack_size = MIN(end->stack_size, sample->stack_room);
	event.pid = sample->pid;
	event.size = MAX(end->page_size, PAGE_BYTES);
	event.address = sample->address & ~(event.size - 1);
	event.stack = wset_touchers_identify(faults.touchers, space, &snapshot);
	wset_heap_write_event(faults.writer, &event);
}

static size_t largest_ring(void)
{
	size_t memory = get_phys_pages() * PAGE_BYTES;
	size_t share = MIN(RINGS_MAX_BYTES, memory / RINGS_MAX_SHARE) /
		       get_nprocs();
	size_t size = RING_MIN_BYTES;

	while (size * 2 <= share)
		size *= 2;
	return size;
}

static int open_both(struct recorder *recorder, bool user_only)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS_MIN,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER |
			       PERF_SAMPLE_DATA_PAGE_SIZE,
		.sample_stack_user = STACK_BYTES,
		.exclude_kernel = user_only,
	};
	size_t ring = largest_ring();
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		event.sample_regs_user |= 1ULL << registers[i].perf;
	err = perf_open(&faults.minor, recorder, &event, ring);
	if (err)
		return err;
	event.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	return perf_open(&faults.major, recorder, &event,
			 MAX(ring / MAJOR_RING_SHARE, RING_MIN_BYTES));
}

static bool faults_start(struct recorder *recorder)
{
	bool user_only;
	int err;

	if (stacks_origin(recorder) != WSET_HEAP_FAULTS)
		return true;
	err = open_both(recorder, false);
	user_only = err == -EACCES && !faults.minor;
	if (user_only)
		err = open_both(recorder, true);
	if (err) {
		complain(
			"--stacks cannot watch page faults: %s; run as root, or as the process's owner with kernel.perf_event_paranoid at 2 or less",
			strerror(-err));
		return false;
	}
	if (user_only)
		recorder_missing(
			recorder, "stacks of the kernel's touches",
			"pages that a system call such as read() touches first need root, or kernel.perf_event_paranoid at 1");
	faults.writer =
		wset_heap_writer_new(recorder->writer, WSET_HEAP_FAULTS);
	faults.touchers =
		wset_touchers_new(faults.writer, recorder_symbolizer());
	return true;
}

static void write_pending(struct recorder *recorder)
{
	if (!faults.writer)
		return;
	wset_heap_writer_flush(faults.writer);
	recorder_lost(
		recorder, WSET_HEAP_GAP,
		faults.lost + perf_take_lost(faults.minor) +
			perf_take_lost(faults.major),
		"page faults came faster than they could be read, and their pages count as touched before the attach; 'record --stacks -- CMD' loses none if CMD is linked dynamically");
	faults.lost = 0;
	faults.upkeep_ns = recorder->now_ns;
}

static void faults_began(const struct wset_space *space)
{
	const struct wset_process *process = &space->process;
	bool forked = process->origin == WSET_ORIGIN_FORK;
	const struct wset_heap_event event = {
		.time_ns = process->time_ns,
		.kind = forked ? WSET_HEAP_FORK : WSET_HEAP_EXEC,
		.pid = process->pid,
		.parent = process->parent,
	};

	if (faults.writer && process->origin != WSET_ORIGIN_FOUND)
		wset_heap_write_event(faults.writer, &event);
}

static void faults_forget(const struct wset_space *space,
			  bool last G_GNUC_UNUSED)
{
	if (faults.touchers)
		wset_touchers_forget(faults.touchers, space);
}

static void faults_poll(struct recorder *recorder)
{
	if (!faults.writer)
		return;
	perf_drain(faults.minor, take_sample, recorder);
	perf_drain(faults.major, take_sample, recorder);
	if (recorder->now_ns - faults.upkeep_ns >= UPKEEP_NS)
		write_pending(recorder);
}

static void faults_release(void)
{
	perf_close(faults.minor);
	perf_close(faults.major);
	if (faults.touchers)
		wset_touchers_free(faults.touchers);
	wset_heap_writer_free(faults.writer);
	memset(&faults, 0, sizeof(faults));
}

const struct source faults_source = {
	.start = faults_start,
	.began = faults_began,
	.forget = faults_forget,
	.poll = faults_poll,
	.finish = write_pending,
	.release = faults_release,
};
