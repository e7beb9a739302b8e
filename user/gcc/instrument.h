/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_GCC_INSTRUMENT_H
#define WSET_GCC_INSTRUMENT_H

/* Put a hint before each memory operand of the function being compiled. */
void instrument_function(void);

#endif /* WSET_GCC_INSTRUMENT_H */
