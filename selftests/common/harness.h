/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kselftest_harness.h, for tests that run user/lib in their own process. It ends
 * a test with _exit(), which would skip gcov and the leak check.
 */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <stdlib.h>
#include <unistd.h>

#define _exit(status) exit(status)

#include "kselftest_harness.h"

#endif /* SELFTESTS_HARNESS_H */
