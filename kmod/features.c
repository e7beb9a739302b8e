// SPDX-License-Identifier: GPL-2.0
/*
 * What this kernel's headers have; with backports, its version does not tell.
 *
 * This is no part of the module. Kbuild compiles it once for each TRY_NAME, and
 * defines WSET_HAVE_NAME for compat.h if that succeeds.
 */

#include <linux/mm.h>

#ifdef TRY_HRTIMER_SETUP
#include <linux/hrtimer.h>
static_assert(!__same_type(hrtimer_setup, void));
#endif

#ifdef TRY_GENL_INFO_DUMP
#include <net/genetlink.h>
static_assert(!__same_type(genl_info_dump, void));
#endif

#ifdef TRY_PERCPU_RSS
static_assert(sizeof_field(struct mm_struct, rss_stat[0]) ==
	      sizeof(struct percpu_counter));
#endif

#ifdef TRY_GLOBAL_ASID
static_assert(sizeof_field(struct mm_struct, context.global_asid));
#endif

#ifdef TRY_PTDESC_SHARE_COUNT
static_assert(sizeof_field(struct ptdesc, pt_share_count));
#endif

#ifdef TRY_PAGE_SHARE_COUNT
static_assert(sizeof_field(struct page, pt_share_count));
#endif

#ifdef TRY_SOFTLEAF
#include <linux/leafops.h>
static_assert(!__same_type(softleaf_from_pte, void));
#endif

#ifdef TRY_PREPARE_EXEC
#include <trace/events/sched.h>
static_assert(!__same_type(trace_sched_prepare_exec, void));
#endif

#ifdef TRY_READ_TRACEPOINT
#include <trace/events/filemap.h>
static_assert(!__same_type(trace_mm_filemap_get_pages, void));
#endif

#ifdef TRY_ALIAS_IN_UNION
static_assert(sizeof_field(struct dentry, d_u.d_alias));
#endif

#ifdef TRY_GUP_VMAS
static_assert(sizeof(get_user_pages_remote(NULL, 0, 0, 0, NULL, NULL, NULL)));
#endif

/* The commit that made MGLRU call MMU notifiers also gave this a result. */
#ifdef TRY_SILENT_MGLRU
static_assert(__same_type(&lru_gen_look_around,
			  void (*)(struct page_vma_mapped_walk *)));
#endif
