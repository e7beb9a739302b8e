// SPDX-License-Identifier: GPL-2.0
#include "cli/record/ledgers.h"

#include "lib/util.h"

int ledger_offer(struct offered_ledger *offered, struct recorder *recorder,
		 enum channel_service service, struct ledger_header header)
{
	int err = wset_ledger_create(&offered->ledger, header);

	if (!err)
		wset_channel_offer_file(&recorder->channel, service,
					offered->ledger.fd);
	return err;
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
