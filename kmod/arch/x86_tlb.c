// SPDX-License-Identifier: GPL-2.0
/*
 * Flushing one address space from the TLBs of x86-64.
 *
 * A translation that stays in a TLB never sets its accessed bit again, so
 * without this the hottest pages would look idle. flush_tlb_mm_range() is not
 * exported. Other processes' translations and the kernel's are left alone.
 */

#include <linux/moduleparam.h>
#include <linux/smp.h>

#include "compat.h"
#include "arch/arch.h"

/* With page-table isolation, user mode runs under the PCID with this bit. */
#define USER_PCID BIT(11)

static bool flush_all_cpus;
module_param(flush_all_cpus, bool, 0644);
MODULE_PARM_DESC(flush_all_cpus, "Flush every CPU, to check the normal flush");

static bool has_invpcid(void)
{
	return cpu_feature_enabled(X86_FEATURE_PCID) &&
	       cpu_feature_enabled(X86_FEATURE_INVPCID);
}

/* Without INVPCID, only the kernel can flush a PCID that is not loaded. */
bool wset_arch_can_flush_tlb(void)
{
	if (IS_ENABLED(CONFIG_PARAVIRT) || has_invpcid() ||
	    !cpu_feature_enabled(X86_FEATURE_PCID))
		return true;
	pr_err("this CPU needs a kernel with CONFIG_PARAVIRT, or nopcid\n");
	return false;
}

static void flush_pcid(unsigned long pcid)
{
	invpcid_flush_single_context(pcid);
	if (cpu_feature_enabled(X86_FEATURE_PTI))
		invpcid_flush_single_context(pcid | USER_PCID);
}

static void flush_loaded(void)
{
	if (wset_paravirt_flush_local())
		return;
	if (has_invpcid())
		flush_pcid(__native_read_cr3() & CR3_PCID_MASK);
	else
		native_write_cr3(__native_read_cr3());
}

static void flush_if_running(void *mm)
{
	if (current->mm == mm)
		flush_loaded();
}

static void flush_all(void *unused)
{
	if (has_invpcid())
		invpcid_flush_all_nonglobals();
	else if (!wset_paravirt_flush_global())
		flush_loaded();
}

static void flush_global_asid(void *asid)
{
	/* As kern_pcid() has it: PCID 0 is no ASID's. */
	flush_pcid((unsigned long)asid + 1);
}

/*
 * CPUs that run @mm flush now; lazy ones, and those that only hold an old PCID,
 * find the new generation when they next switch to it. Without @wait, a CPU that
 * is slow to answer, as a virtual one can be, costs us nothing. Returns how many
 * CPUs it interrupted.
 */
unsigned int wset_arch_flush_tlb(struct mm_struct *mm, bool wait)
{
	unsigned long asid;
	unsigned int cpus;

	/* Also orders the clears before the reads of the ASID and the mask. */
	atomic64_inc_return(&mm->context.tlb_gen);
	asid = wset_mm_global_asid(mm);
	if (READ_ONCE(flush_all_cpus) || (asid && !has_invpcid())) {
		on_each_cpu(flush_all, NULL, wait);
		return num_online_cpus();
	}
	cpus = cpumask_weight(mm_cpumask(mm));
	on_each_cpu_mask(mm_cpumask(mm), flush_if_running, mm, wait);
	if (!asid)
		return cpus;
	/*
	 * That was for CPUs that have yet to change to the global ASID. Any CPU
	 * may keep entries under it, and none looks at the generation.
	 */
	on_each_cpu(flush_global_asid, (void *)asid, wait);
	return cpus + num_online_cpus();
}

static void nothing(void *unused)
{
}

/* Outlasts every flush that is still on its way. */
void wset_arch_exit(void)
{
	/* Twice, since within one interrupt the calls that are awaited run first. */
	on_each_cpu(nothing, NULL, true);
	on_each_cpu(nothing, NULL, true);
}
