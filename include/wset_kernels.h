/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The series of Linux that wset is tested on, each with all its stable releases.
 * dkms.conf reads these lines too.
 */
#ifndef WSET_KERNELS_H
#define WSET_KERNELS_H

#define WSET_OLDEST_KERNEL "6.1"
#define WSET_NEWEST_KERNEL "7.3"

#endif /* WSET_KERNELS_H */
