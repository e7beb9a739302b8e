/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_KVM_H
#define _WSET_KVM_H

#include "mm/mmap_lock.h"

bool wset_kvm_has_vcpu(struct wset_mmap_ctl *mmap);

#endif /* _WSET_KVM_H */
