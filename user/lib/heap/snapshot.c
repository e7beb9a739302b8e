// SPDX-License-Identifier: GPL-2.0
#include "lib/heap/snapshot.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "lib/symbols/roots.h"
#include "uapi/wset_netlink.h"

/* One step reads no more than each register, and what its rules refer to. */
#define MAX_READS 32
#define REGISTER_BP 6

struct wset_unwinder {
	const struct wset_space *space;
	struct wset_generated *generated;
	Dwfl *dwfl;
	bool attached;
	GHashTable *tried; /* mappings */
	GHashTable *bases; /* of the objects that libdw has */

	/* For one call. */
	const struct wset_snapshot *snapshot;
	struct wset_unwound *unwound;
	uint64_t registers[WSET_REGISTERS]; /* where libdw begins */
	bool begins_again;
	struct wset_link reads[MAX_READS]; /* since the last frame */
	unsigned int read_count;
	bool ran_out; /* of stack, since the last frame */
};

/* An object's own tables will do, and libdw's search may use the network. */
static int
find_no_debuginfo(Dwfl_Module *module G_GNUC_UNUSED, void **data G_GNUC_UNUSED,
		  const char *name G_GNUC_UNUSED, Dwarf_Addr base G_GNUC_UNUSED,
		  const char *file G_GNUC_UNUSED,
		  const char *link G_GNUC_UNUSED, GElf_Word crc G_GNUC_UNUSED,
		  char **found G_GNUC_UNUSED)
{
	return -1;
}

struct wset_unwinder *wset_unwinder_new(const struct wset_space *space,
					struct wset_generated *generated)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_debuginfo,
	};
	struct wset_unwinder *unwinder = g_new0(struct wset_unwinder, 1);

	unwinder->space = space;
	unwinder->generated = generated;
	unwinder->dwfl = dwfl_begin(&callbacks);
	unwinder->tried = g_hash_table_new(NULL, NULL);
	unwinder->bases = g_hash_table_new(NULL, NULL);
	return unwinder;
}

void wset_unwinder_free(struct wset_unwinder *unwinder)
{
	if (!unwinder)
		return;
	dwfl_end(unwinder->dwfl);
	g_hash_table_unref(unwinder->tried);
	g_hash_table_unref(unwinder->bases);
	g_free(unwinder);
}

/* The first way needs privilege, and the first two a process that still runs. */
static int open_mapped(pid_t pid, const struct wset_mapping *mapping)
{
	g_autofree char *link =
		g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
				mapping->start, mapping->end);
	g_autofree char *rooted =
		g_strdup_printf("/proc/%d/root%s", pid, mapping->path);
	const char *const paths[] = { link, rooted, mapping->path };
	int fd = -1;

	for (size_t i = 0; i < G_N_ELEMENTS(paths) && fd < 0; i++)
		fd = wset_root_open(AT_FDCWD, paths[i]);
	return fd;
}

/*
 * What the loader added to the addresses of the object that @code maps, and in
 * @base where that then begins.
 */
static uint64_t load_bias(int fd, const struct wset_mapping *code,
			  uint64_t *base)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	uint64_t bias = code->start - code->offset, lowest = UINT64_MAX;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		lowest = MIN(lowest, segment.p_vaddr);
		if ((segment.p_flags & PF_X) &&
		    code->offset < segment.p_offset + segment.p_filesz) {
			bias -= segment.p_vaddr - segment.p_offset;
			break;
		}
	}
	elf_end(elf);
	*base = bias + lowest;
	return bias;
}

/*
 * V8 maps a part of its own file again, amid the code that it generates, which
 * must not get that file's tables. And libdw frees an object that it gets twice.
 */
static bool is_new_object(struct wset_unwinder *unwinder, uint64_t base)
{
	const struct wset_mapping *first = wset_space_lookup(
		unwinder->space, base, unwinder->snapshot->time_ns, NULL);

	return first && first->path[0] == '/' &&
	       first->offset + (base - first->start) < WSET_PAGE_SIZE &&
	       g_hash_table_add(unwinder->bases, GSIZE_TO_POINTER(base));
}

/* Objects are opened as stacks reach them. */
static void report_object_at(struct wset_unwinder *unwinder, uint64_t address)
{
	const struct wset_mapping *mapping = wset_space_lookup(
		unwinder->space, address, unwinder->snapshot->time_ns, NULL);
	uint64_t bias, base;
	int fd;

	if (!mapping || mapping->path[0] != '/' ||
	    !g_hash_table_add(unwinder->tried, (gpointer)mapping))
		return;
	fd = open_mapped(unwinder->space->process.pid, mapping);
	if (fd < 0)
		return;
	bias = load_bias(fd, mapping, &base);
	dwfl_report_begin_add(unwinder->dwfl);
	if (!is_new_object(unwinder, base) ||
	    !dwfl_report_elf(unwinder->dwfl, mapping->path, mapping->path, fd,
			     bias, true))
		close(fd);
	dwfl_report_end(unwinder->dwfl, NULL, NULL);
}

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
	if (*thread)
		return 0;
	*thread = unwinder;
	return dwfl_pid(dwfl);
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	const struct wset_unwinder *unwinder = context;

	return dwfl_thread_state_registers(thread, 0, WSET_REGISTERS,
					   unwinder->registers);
}

static bool read_stack(Dwfl *dwfl G_GNUC_UNUSED, Dwarf_Addr address,
		       Dwarf_Word *value, void *context)
{
	struct wset_unwinder *unwinder = context;
	const struct wset_snapshot *snapshot = unwinder->snapshot;
	uint64_t top = snapshot->registers[WSET_REGISTER_SP];
	uint64_t offset = address - top;

	if (offset >= snapshot->stack_size ||
	    snapshot->stack_size - offset < sizeof(*value)) {
		unwinder->ran_out = true;
		return false;
	}
	memcpy(value, snapshot->stack + offset, sizeof(*value));
	if (unwinder->read_count < MAX_READS)
		unwinder->reads[unwinder->read_count++] =
			(struct wset_link){ offset, *value };
	return true;
}

/* The return address is the highest word of a frame. */
static void keep_link(struct wset_unwinder *unwinder, uint64_t address)
{
	struct wset_unwound *unwound = unwinder->unwound;
	const struct wset_link *link = NULL;

	for (unsigned int i = 0; i < unwinder->read_count; i++)
		if (unwinder->reads[i].value == address &&
		    (!link || unwinder->reads[i].offset > link->offset))
			link = &unwinder->reads[i];
	if (link && unwound->link_count < G_N_ELEMENTS(unwound->links))
		unwound->links[unwound->link_count++] = *link;
	unwinder->read_count = 0;
	unwinder->ran_out = false;
}

/*
 * Python's trampoline has no table and, before 3.14, no frame pointer: it only
 * moves the stack pointer by a word. libdw has to begin again from its caller.
 */
static bool leave_trampoline(struct wset_unwinder *unwinder, Dwfl_Frame *frame,
			     uint64_t address)
{
	const struct wset_mapping *mapping = wset_space_lookup(
		unwinder->space, address, unwinder->snapshot->time_ns, NULL);
	uint64_t *registers = unwinder->registers, caller;

	if (!mapping || *mapping->path == '/' ||
	    wset_generated_language(unwinder->generated,
				    unwinder->space->process.pid,
				    address) != WSET_LANGUAGE_PYTHON)
		return false;
	for (unsigned int i = 0; i < WSET_REGISTER_PC; i++)
		dwfl_frame_reg(frame, i, &registers[i]);
	if (registers[REGISTER_BP] == registers[WSET_REGISTER_SP])
		return false;
	registers[WSET_REGISTER_SP] += 2 * sizeof(caller);
	unwinder->begins_again =
		read_stack(NULL, registers[WSET_REGISTER_SP] - sizeof(caller),
			   &caller, unwinder);
	if (unwinder->begins_again) {
		keep_link(unwinder, caller);
		registers[WSET_REGISTER_PC] = caller - 1;
	}
	return true;
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
	struct wset_unwinder *unwinder = context;
	struct wset_stack *stack = &unwinder->unwound->stack;
	Dwarf_Addr address;
	bool interrupted;

	if (stack->depth == WSET_STACK_DEPTH ||
	    !dwfl_frame_pc(frame, &address, NULL))
		return DWARF_CB_ABORT;
	keep_link(unwinder, address);
	report_object_at(unwinder, address);
	if (stack->depth && leave_trampoline(unwinder, frame, address - 1)) {
		stack->frames[stack->depth++] = address - 1;
		return DWARF_CB_ABORT;
	}
	/* To answer this, libdw takes the next step, and needs that object. */
	if (!dwfl_frame_pc(frame, &address, &interrupted))
		return DWARF_CB_ABORT;
	stack->frames[stack->depth++] = address - !interrupted;
	return DWARF_CB_OK;
}

/* libdw learns the architecture from an object, so one must come first. */
static bool attach(struct wset_unwinder *unwinder, uint64_t address)
{
	static const Dwfl_Thread_Callbacks callbacks = {
		.next_thread = next_thread,
		.memory_read = read_stack,
		.set_initial_registers = set_registers,
	};

	if (unwinder->attached || !unwinder->dwfl)
		return unwinder->attached;
	report_object_at(unwinder, address);
	unwinder->attached = dwfl_addrmodule(unwinder->dwfl, address) &&
			     dwfl_attach_state(unwinder->dwfl, NULL,
					       unwinder->space->process.pid,
					       &callbacks, unwinder);
	return unwinder->attached;
}

void wset_unwind(struct wset_unwinder *unwinder,
		 const struct wset_snapshot *snapshot,
		 struct wset_unwound *unwound)
{
	uint64_t address = snapshot->registers[WSET_REGISTER_PC];
	struct wset_stack *stack = &unwound->stack;

	unwinder->snapshot = snapshot;
	unwinder->unwound = unwound;
	unwinder->read_count = 0;
	unwound->link_count = 0;
	stack->depth = 0;
	memcpy(unwinder->registers, snapshot->registers,
	       sizeof(unwinder->registers));
	do {
		unwinder->begins_again = false;
		/* libdw takes a return address that it cannot read for the end. */
		stack->cut = !attach(unwinder, address) ||
			     dwfl_getthread_frames(unwinder->dwfl,
						   unwinder->space->process.pid,
						   take_frame, unwinder) ||
			     unwinder->ran_out;
	} while (unwinder->begins_again);
	if (!stack->depth)
		stack->frames[stack->depth++] = address;
}
