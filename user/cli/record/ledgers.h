/* SPDX-License-Identifier: GPL-2.0 */
/* What the sources that programs count for have in common. */
#ifndef WSET_CLI_RECORD_LEDGERS_H
#define WSET_CLI_RECORD_LEDGERS_H

#include "cli/record/source.h"
#include "lib/counts/ledger.h"

struct offered_ledger {
	struct wset_ledger ledger;
	uint64_t due_ns, interval_ns;
};

/* Returns 0 or a negative errno. */
int ledger_offer(struct offered_ledger *offered, struct recorder *recorder,
		 enum channel_service service, struct ledger_header header);
void ledger_withdraw(struct offered_ledger *offered);

/*
 * Whether to save the counts so far, for a recording that is cut short. The waits
 * double, so that a long recording holds few such copies.
 */
bool ledger_is_due(struct offered_ledger *offered, uint64_t now_ns);

#endif /* WSET_CLI_RECORD_LEDGERS_H */
