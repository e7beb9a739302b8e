/* SPDX-License-Identifier: GPL-2.0 */
/* The harness ends a test with _exit(), which skips gcov and the leak check. */
#ifndef SELFTESTS_USER_HARNESS_H
#define SELFTESTS_USER_HARNESS_H

#include <stdlib.h>
#include <unistd.h>

#define _exit(status) exit(status)

#include "kselftest_harness.h"

#endif /* SELFTESTS_USER_HARNESS_H */
