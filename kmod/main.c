// SPDX-License-Identifier: GPL-2.0
/* wset, a working-set profiler. This only starts and stops the parts. */

#include <linux/module.h>

#include "abi/debugfs.h"
#include "abi/netlink.h"
#include "target/membership.h"
#include "target/registry.h"
#include "work.h"

static int __init wset_init(void)
{
	int err;

	if (!wset_arch_supported() || !wset_arch_can_flush_tlb())
		return -ENODEV;
	wset_quota_init();
	err = wset_subscriber_cache_init();
	if (err)
		return err;
	err = wset_tables_cache_init();
	if (err)
		goto err_subscriber;
	err = wset_work_init();
	if (err)
		goto err_tables;
	err = wset_membership_init();
	if (err)
		goto err_work;
	err = wset_netlink_init();
	if (err)
		goto err_process;
	wset_debugfs_init();
	return 0;

err_process:
	wset_process_exit();
err_work:
	wset_work_exit();
err_tables:
	wset_tables_cache_exit();
err_subscriber:
	wset_subscriber_cache_exit();
	return err;
}

static void __exit wset_exit(void)
{
	wset_debugfs_exit();
	wset_netlink_exit();
	wset_registry_exit();
	wset_process_exit();
	/* The one place that waits for as long as a process keeps its mmap lock. */
	wset_source_drain();
	wset_work_exit();
	wset_arch_exit();
	wset_tables_cache_exit();
	wset_subscriber_cache_exit();
}

module_init(wset_init);
module_exit(wset_exit);

MODULE_DESCRIPTION("Working-set profiler");
MODULE_LICENSE("GPL");
