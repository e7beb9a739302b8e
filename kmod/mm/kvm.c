// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises a virtual machine. Its guest sets accessed bits in KVM's own page
 * tables, which we cannot read. To run a vCPU, a process maps that vCPU's file.
 */

#include <linux/fs.h>
#include <linux/mm.h>

#include "mm/kvm.h"

static unsigned long find_vcpu(void *context, struct vm_area_struct *vma,
			       unsigned long addr)
{
	struct dentry *dentry;
	bool *found = context;

	if (!vma->vm_file || !(vma->vm_flags & VM_MAYSHARE))
		return vma->vm_end;
	dentry = vma->vm_file->f_path.dentry;
	/* Against a rename. */
	spin_lock(&dentry->d_lock);
	*found = str_has_prefix(dentry->d_name.name, "kvm-vcpu:");
	spin_unlock(&dentry->d_lock);
	return *found ? TASK_SIZE_MAX : vma->vm_end;
}

/* Also false if the mmap lock is not to be had. */
bool wset_kvm_has_vcpu(struct wset_mmap_ctl *mmap)
{
	bool found = false;

	wset_mmap_walk(mmap, 0, TASK_SIZE_MAX, find_vcpu, &found);
	return found;
}
