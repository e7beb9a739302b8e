// SPDX-License-Identifier: GPL-2.0
/* wset, a working-set profiler. This only starts and stops the parts. */

#include <linux/module.h>

#include "abi/debugfs.h"
#include "abi/netlink.h"
#include "cache/probes.h"
#include "mm/file_id.h"
#include "target/membership.h"
#include "target/registry.h"
#include "work.h"

static int __init caches_init(void)
{
	int err = wset_subscriber_cache_init();

	err = err ?: wset_tables_cache_init();
	err = err ?: wset_anon_cache_init();
	err = err ?: wset_shared_cache_init();
	return err ?: wset_cache_init();
}

/* It takes those that were never made, too. */
static void caches_exit(void)
{
	wset_cache_exit();
	wset_shared_cache_exit();
	wset_anon_cache_exit();
	wset_tables_cache_exit();
	wset_subscriber_cache_exit();
}

static int __init wset_init(void)
{
	int err;

	if (!wset_arch_supported() || !wset_arch_can_flush_tlb())
		return -ENODEV;
	wset_quota_init();
	wset_file_id_init();
	err = caches_init() ?: wset_work_init();
	if (err)
		goto err_caches;
	err = wset_membership_init();
	if (err)
		goto err_work;
	err = wset_cache_probes_init();
	if (err)
		goto err_process;
	err = wset_netlink_init();
	if (err)
		goto err_probes;
	wset_debugfs_init();
	return 0;

err_probes:
	wset_cache_probes_exit();
err_process:
	wset_process_exit();
err_work:
	wset_work_exit();
err_caches:
	caches_exit();
	return err;
}

static void __exit wset_exit(void)
{
	wset_debugfs_exit();
	wset_netlink_exit();
	wset_registry_exit();
	wset_cache_probes_exit();
	wset_process_exit();
	/* The one place that waits for as long as a process keeps its mmap lock. */
	wset_source_drain();
	/* Until each target has queued its last work. */
	rcu_barrier();
	wset_work_exit();
	wset_arch_exit();
	caches_exit();
}

module_init(wset_init);
module_exit(wset_exit);

MODULE_DESCRIPTION("Working-set profiler");
MODULE_LICENSE("GPL");
