// SPDX-License-Identifier: GPL-2.0
/* The Valgrind tool: its options, and the accesses made on the client's behalf. */
#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_options.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_vki.h"
#include "pub_tool_xarray.h"

#include "pub_tool_clientstate.h"

#include "hints.h"
#include "instrument.h"
#include "runtime/sharing.h"
#include "ticker.h"

/* A little over the mean, from which Valgrind sizes its cache of translations. */
#define TRANSLATION_BYTES 300

static Bool print_total;

static Bool is_readable(Addr address, SizeT size)
{
	return VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ);
}

static void before_kernel_reads(CorePart part, ThreadId thread,
				const HChar *what, Addr address, SizeT size)
{
	/* The translator reports its reading of code here too. */
	if (part != Vg_CoreTranslate && is_readable(address, size))
		hints_store(address, size);
}

static void before_kernel_reads_string(CorePart part, ThreadId thread,
				       const HChar *what, Addr address)
{
	for (Addr at = address;; at++) {
		if ((at == address || VG_IS_PAGE_ALIGNED(at)) &&
		    !is_readable(at, 1))
			return;
		hints_store(at, 1);
		if (!*(const HChar *)at)
			return;
	}
}

static void after_kernel_writes(CorePart part, ThreadId thread, Addr address,
				SizeT size)
{
	if (!is_readable(address, size))
		return;
	hints_store(address, size);
	shadow_revisit(address, size);
}

static void after_mmap(Addr address, SizeT size, Bool readable, Bool writable,
		       Bool executable, ULong debug_info)
{
	hints_note_mapping(address, size);
}

static void before_fork(ThreadId thread)
{
	sharing_mark(SHARING_MARK_FORKED, true);
}

static void in_child(ThreadId thread)
{
	sharing_after_fork();
}

static Bool is_exec(UInt number)
{
	return number == __NR_execve || number == __NR_execveat;
}

static void before_call(ThreadId thread, UInt number, UWord *arguments,
			UInt count)
{
	if (!is_exec(number))
		return;
	sharing_mark(SHARING_MARK_EXEC, true);
	sharing_leave();
}

/* The kernel's count would have Valgrind's own reading of debug information. */
static void after_call(ThreadId thread, UInt number, UWord *arguments,
		       UInt count, SysRes result)
{
	static ULong bytes;

	if (is_exec(number))
		sharing_mark(SHARING_MARK_EXEC, false);
	if (sr_isError(result) ||
	    (number != __NR_read && number != __NR_pread64 &&
	     number != __NR_readv && number != __NR_preadv &&
	     number != __NR_sendfile && number != __NR_copy_file_range))
		return;
	bytes += sr_Res(result);
	if (bytes >= SHARING_NOTABLE_READS)
		sharing_mark(SHARING_MARK_READS, true);
}

static IRSB *instrument(VgCallbackClosure *closure, IRSB *in,
			const VexGuestLayout *layout,
			const VexGuestExtents *extents, const VexArchInfo *host,
			IRType guest_word, IRType host_word)
{
	return ticker_instrument(instrument_block(in));
}

static Bool parse_option(const HChar *option)
{
	return VG_BOOL_CLO(option, "--print-total", print_total) ||
	       VG_INT_CLO(option, "--tick-instructions", ticker_period);
}

static void print_usage(void)
{
	VG_(printf)
	("    --print-total=no|yes      at exit, count the hints that wset.ko has not taken [no]\n"
	 "    --tick-instructions=N     ask wsetctl for a tick every N instructions [never]\n");
}

static void print_debug_usage(void)
{
	VG_(printf)("    (none)\n");
}

static void start(void)
{
	const HChar *path = VG_(args_the_exename);
	const HChar *slash = VG_(strrchr)(path, '/');

	/* Reports then name the program, and not the tool. */
	VG_(prctl)(VKI_PR_SET_NAME, (Addr)(slash ? slash + 1 : path), 0, 0, 0);
	hints_start();
	ticker_start();
	VG_(atfork)(before_fork, NULL, in_child);
}

static void finish(Int exit_status)
{
	sharing_leave();
	if (print_total)
		hints_print_total();
}

static void register_tool(void)
{
	VG_(details_name)("wset");
	VG_(details_description)("cache-line hints for the wset profiler");
	VG_(details_copyright_author)
	("Part of wset, under the GNU GPL, version 2.");
	VG_(details_bug_reports_to)("the wset project");
	VG_(details_avg_translation_sizeB)(TRANSLATION_BYTES);

	/*
	 * By default a load is dropped if the next one overwrites its register.
	 * This also suits runtimes that resume after a fault, such as the JVM.
	 */
	VG_(clo_vex_control).iropt_register_updates_default =
		VexRegUpdAllregsAtMemAccess;

	VG_(basic_tool_funcs)(start, instrument, finish);
	VG_(needs_command_line_options)
	(parse_option, print_usage, print_debug_usage);
	VG_(needs_syscall_wrapper)(before_call, after_call);
	VG_(track_pre_mem_read)(before_kernel_reads);
	VG_(track_pre_mem_read_asciiz)(before_kernel_reads_string);
	VG_(track_post_mem_write)(after_kernel_writes);
	VG_(track_new_mem_mmap)(after_mmap);
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)
