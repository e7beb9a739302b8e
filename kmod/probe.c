// SPDX-License-Identifier: GPL-2.0
/* Tracepoint probes. A tracepoint's symbol is not exported, but the list of all is. */

#include <linux/string.h>

#include "probe.h"

static void __init attach(struct tracepoint *tracepoint, void *probes)
{
	struct wset_probe *probe;

	for (probe = probes; probe->name; probe++)
		if (!strcmp(tracepoint->name, probe->name) &&
		    !tracepoint_probe_register(tracepoint, probe->function,
					       NULL))
			probe->attached = tracepoint;
}

/* All or none. The tracepoints exist, or WSET_PROBE() would not have compiled. */
int __init wset_probes_attach(struct wset_probe *probes)
{
	struct wset_probe *probe = probes;

	for_each_kernel_tracepoint(attach, probes);
	while (probe->attached)
		probe++;
	if (!probe->name)
		return 0;
	wset_probes_detach(probes);
	return -ENOMEM;
}

/* Returns when no call is running. */
void wset_probes_detach(struct wset_probe *probes)
{
	for (; probes->name; probes++)
		if (probes->attached)
			tracepoint_probe_unregister(probes->attached,
						    probes->function, NULL);
	tracepoint_synchronize_unregister();
}
