/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PROBE_H
#define _WSET_PROBE_H

struct tracepoint;

/* A function on one of the kernel's tracepoints. It cannot sleep. */
struct wset_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

int wset_probe_attach(struct wset_probe *probe);
void wset_probe_detach(struct wset_probe *probe);

#endif /* _WSET_PROBE_H */
