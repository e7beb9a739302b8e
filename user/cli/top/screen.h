/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal: its keys, and when it is drawn again. */
#ifndef WSET_CLI_TOP_SCREEN_H
#define WSET_CLI_TOP_SCREEN_H

#include "cli/top/board.h"

/* Has the terminal until the user quits. Complains and returns false on failure. */
bool screen_run(struct board *board);

#endif /* WSET_CLI_TOP_SCREEN_H */
