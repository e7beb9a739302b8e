// SPDX-License-Identifier: GPL-2.0
#include "value.h"

#include "tally.h"
#include "wset.h"

void wset_value(const char *name, int64_t value)
{
	struct tally_site site = { .call = SIZE_VALUE, .name = name ?: "" };
	struct ledger *ledger = tally_ledger(ledger_open);

	if (!ledger)
		return;
	site.name_hash = ledger_hash(site.name, strlen(site.name));
	tally(ledger, &site, value);
}

bool wset_calls_are_counted(void)
{
	const struct ledger *ledger = tally_ledger(ledger_open);

	return ledger && ledger->header.counts_calls;
}

/* Later, the program may have changed its environment, its root or its user. */
static __attribute__((constructor(101))) void open_early(void)
{
	tally_ledger(ledger_open);
}
