// SPDX-License-Identifier: GPL-2.0
/*
 * The first perf event of a kind, and the last, make the kernel patch its
 * scheduler and its fault handler. QEMU 7.2 now and then runs stale code at such
 * a time, which is an int3 oops. So the guest keeps one of each open from boot.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	for (int kind = PERF_COUNT_SW_PAGE_FAULTS; kind <= PERF_COUNT_SW_DUMMY;
	     kind++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = kind,
			.disabled = 1,
		};

		if (kind == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		    kind == PERF_COUNT_SW_CPU_MIGRATIONS)
			continue;
		if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) < 0) {
			perror("perf_event_open");
			return 1;
		}
	}
	if (!fork())
		pause();
	return 0;
}
