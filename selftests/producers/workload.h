/* SPDX-License-Identifier: GPL-2.0 */
/* How a test paces the workload: through this, in the file that is its stdin. */
#ifndef SELFTESTS_WORKLOAD_H
#define SELFTESTS_WORKLOAD_H

/* One line, so that pacing adds one line. */
struct pace {
	long reached; /* the workload waits at its stop with this number */
	long allowed; /* until this is as large */
	long passes; /* of its loop, so far */
	long child; /* the PID of its forked child */
};

#define LOOP_LINES 1000

#endif /* SELFTESTS_WORKLOAD_H */
