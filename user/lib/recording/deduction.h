/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes wset's own code out of a loaded recording. The module cannot: a library
 * that asked to be loaded in WSET_RUNTIME_AREA would stop any program with ASan.
 */
#ifndef WSET_LIB_RECORDING_DEDUCTION_H
#define WSET_LIB_RECORDING_DEDUCTION_H

#include "lib/recording/recording.h"

/*
 * From its ranges, censuses and levels, whose statistics must then be settled.
 * Returns what its runs now point to, for g_ptr_array_unref(); or NULL.
 */
GPtrArray *wset_deduct_own_code(struct wset_recording *recording);

#endif /* WSET_LIB_RECORDING_DEDUCTION_H */
