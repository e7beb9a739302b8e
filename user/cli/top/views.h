/* SPDX-License-Identifier: GPL-2.0 */
/* The two screens. Each fits itself, and @board's scrolling, to the terminal. */
#ifndef WSET_CLI_TOP_VIEWS_H
#define WSET_CLI_TOP_VIEWS_H

#include "cli/top/board.h"

void view_targets(struct board *board);
void view_opened(struct board *board);

#endif /* WSET_CLI_TOP_VIEWS_H */
