// SPDX-License-Identifier: GPL-2.0
#include "cli/report/section.h"

static enum section_mode mode(void)
{
	return SECTION_OFF;
}

const struct section stacks_section = { .mode = mode };
