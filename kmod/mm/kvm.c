// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises a virtual machine. Its guest sets accessed bits in KVM's own page
 * tables, which we cannot read. To run a vCPU, a process maps that vCPU's file.
 */

#include <linux/fs.h>
#include <linux/mm.h>

#include "mm/kvm.h"

static bool maps_vcpu(const struct vm_area_struct *vma)
{
	struct dentry *dentry;
	bool named;

	if (!vma->vm_file || !(vma->vm_flags & VM_MAYSHARE))
		return false;
	dentry = vma->vm_file->f_path.dentry;
	/* Against a rename. */
	spin_lock(&dentry->d_lock);
	named = str_has_prefix(dentry->d_name.name, "kvm-vcpu:");
	spin_unlock(&dentry->d_lock);
	return named;
}

/* Also false if the mmap lock is not to be had. */
bool wset_kvm_has_vcpu(struct wset_mmap_ctl *mmap)
{
	struct vm_area_struct *vma;
	unsigned long addr = 0;
	bool found;

	do {
		if (wset_mmap_lock(mmap))
			return false;
		do {
			vma = find_vma(mmap->mm, addr);
			found = vma && maps_vcpu(vma);
			addr = vma ? vma->vm_end : 0;
		} while (addr && !found && !wset_mmap_should_yield(mmap));
		wset_mmap_unlock(mmap);
	} while (addr && !found);
	return found;
}
