/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_READS_H
#define _WSET_READS_H

#include <linux/pid.h>

u32 wset_reads_unseen(struct pid *pid, bool probed);

#endif /* _WSET_READS_H */
