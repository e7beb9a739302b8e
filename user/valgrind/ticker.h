/* SPDX-License-Identifier: GPL-2.0 */
/* Windows of work: counting the client's instructions, and asking for ticks. */
#ifndef WSET_VALGRIND_TICKER_H
#define WSET_VALGRIND_TICKER_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

extern Long ticker_period; /* in instructions; 0 for no ticks */

void ticker_start(void);
IRSB *ticker_instrument(IRSB *in);

#endif /* WSET_VALGRIND_TICKER_H */
