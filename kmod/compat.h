/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_COMPAT_H
#define _WSET_COMPAT_H

/* Every difference between kernels. Callers have no #if. */

#include <linux/hrtimer.h>
#include <linux/hugetlb.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/mmu_notifier.h>
#include <net/genetlink.h>
#include <asm/invpcid.h>
#include <asm/tlbflush.h>

#include "wset_features.h" /* made from features.c */

#ifdef WSET_HAVE_SOFTLEAF
#include <linux/leafops.h>
#else
#include <linux/swap.h>
#include <linux/swapops.h>
#endif

#ifndef CONFIG_X86_64
#error "wset supports x86-64 only"
#endif
#if !defined(CONFIG_MMU_NOTIFIER) || !defined(CONFIG_TRACEPOINTS) || \
	!defined(CONFIG_CGROUPS)
#error "wset needs CONFIG_MMU_NOTIFIER, CONFIG_TRACEPOINTS and CONFIG_CGROUPS"
#endif
#ifdef CONFIG_PREEMPT_RT
#error "wset takes spinlocks in a tracepoint, which PREEMPT_RT forbids"
#endif

/* What an MMU notifier's young callbacks return: int, and later bool. */
#define wset_young_t \
	typeof(((struct mmu_notifier_ops *)NULL)->test_young(NULL, NULL, 0))

static inline void
wset_hrtimer_setup(struct hrtimer *timer,
		   enum hrtimer_restart (*function)(struct hrtimer *),
		   enum hrtimer_mode mode)
{
#ifdef WSET_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#endif
}

static inline struct nlattr **wset_dump_attrs(struct netlink_callback *cb)
{
#ifdef WSET_HAVE_GENL_INFO_DUMP
	return genl_info_dump(cb)->attrs;
#else
	return genl_dumpit_info(cb)->attrs;
#endif
}

static inline const struct genl_family *
wset_dump_family(struct netlink_callback *cb)
{
#ifdef WSET_HAVE_GENL_INFO_DUMP
	return genl_info_dump(cb)->family;
#else
	return genl_dumpit_info(cb)->family;
#endif
}

/* Resident pages, with hugetlb. Per-CPU counters are summed, as /proc does. */
static inline unsigned long wset_mm_resident(struct mm_struct *mm)
{
	unsigned long pages = 0;

#ifdef WSET_HAVE_PERCPU_RSS
	pages += percpu_counter_sum_positive(&mm->rss_stat[MM_FILEPAGES]);
	pages += percpu_counter_sum_positive(&mm->rss_stat[MM_ANONPAGES]);
	pages += percpu_counter_sum_positive(&mm->rss_stat[MM_SHMEMPAGES]);
#else
	pages += get_mm_rss(mm);
#endif
#ifdef CONFIG_HUGETLB_PAGE
	pages += atomic_long_read(&mm->hugetlb_usage);
#endif
	return pages;
}

static inline bool wset_pte_is_migrating(pte_t pte)
{
#ifdef WSET_HAVE_SOFTLEAF
	return softleaf_is_migration(softleaf_from_pte(pte));
#else
	return is_swap_pte(pte) && is_migration_entry(pte_to_swp_entry(pte));
#endif
}

/* For a page that may be changing, on which the usual tests would assert. */
static inline bool wset_page_flag(const struct page *page, unsigned int flag)
{
	return test_bit(flag, (const unsigned long *)&page->flags);
}

/* For small folios only, since 6.1 does not export folio_mapcount(). */
static inline bool wset_folio_has_extra_refs(struct folio *folio)
{
	return !folio_test_large(folio) &&
	       folio_ref_count(folio) > atomic_read(&folio->_mapcount) + 1;
}

/* Needs RCU. One of the names of @inode, or NULL. */
static inline const struct dentry *wset_first_alias(const struct inode *inode)
{
	struct hlist_node *first = READ_ONCE(inode->i_dentry.first);

#ifdef WSET_HAVE_ALIAS_IN_UNION
	return hlist_entry_safe(first, struct dentry, d_u.d_alias);
#else
	return hlist_entry_safe(first, struct dentry, d_alias);
#endif
}

/* What read() and its kin have returned to @task, if the kernel counts that. */
static inline u64 wset_task_read_bytes(const struct task_struct *task)
{
#ifdef CONFIG_TASK_XACCT
	return READ_ONCE(task->ioac.rchar);
#else
	return 0;
#endif
}

/* By prctl(). Huge pages from before that stay, but none can be collapsed. */
static inline bool wset_mm_thp_disabled(const struct mm_struct *mm)
{
	const unsigned long *flags = (const unsigned long *)&mm->flags;

#ifdef MMF_DISABLE_THP_COMPLETELY
	return test_bit(MMF_DISABLE_THP_COMPLETELY, flags);
#else
	return test_bit(MMF_DISABLE_THP, flags);
#endif
}

/* Needs the mmap lock. Maps a huge page by small entries, and leaves it whole. */
static inline void wset_split_pmd(struct mm_struct *mm, unsigned long addr)
{
	const unsigned int flags = FOLL_SPLIT_PMD | FOLL_NOFAULT;

#ifdef WSET_HAVE_GUP_VMAS
	get_user_pages_remote(mm, addr, 1, flags, NULL, NULL, NULL);
#else
	get_user_pages_remote(mm, addr, 1, flags, NULL, NULL);
#endif
}

/* Zero, or the ASID that @mm has on every CPU, whatever its tlb_gen. */
static inline u16 wset_mm_global_asid(struct mm_struct *mm)
{
#ifdef WSET_HAVE_GLOBAL_ASID
	return READ_ONCE(mm->context.global_asid);
#else
	return 0;
#endif
}

/*
 * Modules reach the kernel's own TLB flushes only through the paravirt table.
 * These two return false where there is none.
 */
static inline bool wset_paravirt_flush_local(void)
{
#ifdef CONFIG_PARAVIRT
	__flush_tlb_local();
#endif
	return IS_ENABLED(CONFIG_PARAVIRT);
}

static inline bool wset_paravirt_flush_global(void)
{
#ifdef CONFIG_PARAVIRT
	__flush_tlb_global();
#endif
	return IS_ENABLED(CONFIG_PARAVIRT);
}

/*
 * Not hugetlb_pmd_shared(): from commit 59d9094df3d7 to ca1a47cd3f5f that read
 * the reference count, which sharing no longer raised.
 */
static inline bool wset_hugetlb_table_shared(pmd_t *table)
{
#if defined(WSET_HAVE_PTDESC_SHARE_COUNT)
	return atomic_read(&virt_to_ptdesc(table)->pt_share_count);
#elif defined(WSET_HAVE_PAGE_SHARE_COUNT)
	return atomic_read(&virt_to_page(table)->pt_share_count);
#else
	return page_count(virt_to_page(table)) > 1;
#endif
}

/*
 * Before 6.12, MGLRU clears accessed bits, those of PMD entries too, without
 * telling MMU notifiers. Returns 0 if it is not doing so, and otherwise a number
 * that changes each time it ages the memory of @mm's cgroup.
 */
static inline unsigned long wset_silent_aging(struct mm_struct *mm)
{
	unsigned long age = 0;

#if defined(CONFIG_LRU_GEN) && defined(WSET_HAVE_SILENT_MGLRU)
	struct mem_cgroup *memcg = get_mem_cgroup_from_mm(mm);
	int nid;

	for_each_node_state(nid, N_MEMORY) {
		struct lruvec *lruvec = &NODE_DATA(nid)->__lruvec;

#ifdef CONFIG_MEMCG
		/* mem_cgroup_lruvec() needs a symbol that is not exported. */
		if (memcg)
			lruvec = &memcg->nodeinfo[nid]->lruvec;
#endif
		if (READ_ONCE(lruvec->lrugen.enabled))
			age += READ_ONCE(lruvec->lrugen.max_seq);
	}
	mem_cgroup_put(memcg);
#endif
	return age;
}

#endif /* _WSET_COMPAT_H */
