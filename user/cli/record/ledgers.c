// SPDX-License-Identifier: GPL-2.0
#include "cli/record/ledgers.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/util.h"

int ledger_offer(struct offered_ledger *offered, struct ledger_header header)
{
	int err = wset_ledger_create(&offered->ledger, header);

	/* By a path, which still works after a program closes its descriptors. */
	if (!err)
		offered->path = format_label("/proc/%d/fd/%d", getpid(),
					     offered->ledger.fd);
	return err;
}

void ledger_export(const struct offered_ledger *offered, const char *variable)
{
	if (offered->path.text[0])
		setenv(variable, offered->path.text, true);
}

void ledger_withdraw(struct offered_ledger *offered)
{
	wset_ledger_close(&offered->ledger);
	*offered = (struct offered_ledger){};
}

bool ledger_is_due(struct offered_ledger *offered, uint64_t now_ns)
{
	bool first = !offered->interval_ns;

	if (now_ns < offered->due_ns || !wset_ledger_in_use(&offered->ledger))
		return false;
	offered->interval_ns = first ? NSEC_PER_SEC : 2 * offered->interval_ns;
	offered->due_ns = now_ns + offered->interval_ns;
	return !first;
}
