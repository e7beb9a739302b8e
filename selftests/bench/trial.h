/* SPDX-License-Identifier: GPL-2.0 */
/* Monitors take turns on one running workload, beside a turn with none. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "monitor.h"
#include "spread.h"
#include "workload.h"

struct outcome {
	const struct monitor *monitor; /* NULL for none, which comes first */
	struct spread pages, error_percent, delay_ms;
	/* Against the turn without a monitor in the same repeat. */
	struct spread cpu_ms, slowdown_percent;
};

/* Fills in and prints @outcomes. @length multiplies the timed phases. */
void trial_run(struct workload *workload, struct outcome *outcomes,
	       size_t count, unsigned int length);
void trial_print_legend(void);

#endif /* BENCH_TRIAL_H */
