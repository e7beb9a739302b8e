/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_RUNTIME_VALUE_H
#define WSET_RUNTIME_VALUE_H

#include <stdbool.h>

/* Whether `record --sizes` counts this program's calls of memcpy and the like. */
bool wset_calls_are_counted(void);

#endif /* WSET_RUNTIME_VALUE_H */
