/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_KVM_H
#define _WSET_KVM_H

#include "hold.h"

bool wset_kvm_has_vcpu(struct wset_hold *hold);

#endif /* _WSET_KVM_H */
