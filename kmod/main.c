// SPDX-License-Identifier: GPL-2.0
/* wset, a working-set profiler. This only starts and stops the parts. */

#include <linux/module.h>

#include "debugfs.h"
#include "kin.h"
#include "main.h"
#include "netlink.h"
#include "registry.h"
#include "tlb.h"

struct workqueue_struct *wset_workqueue;
struct workqueue_struct *wset_urgent_workqueue;

static int __init wset_init(void)
{
	int err;

	if (!wset_x86_supported()) {
		pr_err("Xen PV guests are not supported; use PVH or HVM\n");
		return -ENODEV;
	}
	if (!wset_tlb_supported()) {
		pr_err("this CPU needs a kernel with CONFIG_PARAVIRT, or nopcid\n");
		return -ENODEV;
	}
	wset_memory_init();
	err = wset_space_cache_init();
	if (err)
		return err;
	err = -ENOMEM;
	wset_workqueue = alloc_workqueue("wset", WQ_UNBOUND, 0);
	if (!wset_workqueue)
		goto err_cache;
	wset_urgent_workqueue =
		alloc_workqueue("wset_urgent", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!wset_urgent_workqueue)
		goto err_workqueue;
	err = wset_ticket_init();
	if (err)
		goto err_urgent;
	err = wset_process_init();
	if (err)
		goto err_ticket;
	err = wset_kin_init();
	if (err)
		goto err_process;
	err = wset_netlink_init();
	if (err)
		goto err_kin;
	wset_debugfs_init();
	return 0;

err_kin:
	wset_kin_exit();
err_process:
	wset_process_exit();
err_ticket:
	wset_ticket_exit();
err_urgent:
	destroy_workqueue(wset_urgent_workqueue);
err_workqueue:
	destroy_workqueue(wset_workqueue);
err_cache:
	wset_space_cache_exit();
	return err;
}

static void __exit wset_exit(void)
{
	wset_debugfs_exit();
	wset_netlink_exit();
	wset_registry_exit();
	wset_ticket_exit();
	wset_watch_drain();
	wset_kin_exit();
	wset_process_exit();
	destroy_workqueue(wset_urgent_workqueue);
	destroy_workqueue(wset_workqueue);
	wset_tlb_exit();
	wset_space_cache_exit();
}

module_init(wset_init);
module_exit(wset_exit);

MODULE_DESCRIPTION("Working-set profiler");
MODULE_LICENSE("GPL");
