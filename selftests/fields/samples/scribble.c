// SPDX-License-Identifier: GPL-2.0
/* scribble SEED: counts, and then damages its counters as a wild pointer would. */
#include <stdlib.h>

#include "runtime/ledger_write.h"
#include "wset.h"

#define DAMAGED_WORDS 6

void count(long times);

static void damage(struct ledger *ledger)
{
	uint64_t first = (sizeof(*ledger) + LEDGER_ALIGN - 1) & -LEDGER_ALIGN;
	uint64_t *words = ledger_at(ledger, first);
	uint64_t total = (ledger->header.used - first) / sizeof(*words);

	for (int i = 0; i < DAMAGED_WORDS; i++) {
		uint64_t values[] = { first, first + LEDGER_ALIGN, 1UL << 31,
				      -random(), random() % 256 };

		words[random() % total] = values[random() % 5];
	}
}

int main(int argc, char **argv)
{
	srandom(atoi(argv[1]));
	count(1);
	wset_value("value", 1);
	damage((struct ledger *)FIELDS_ADDRESS);
	damage((struct ledger *)SIZES_ADDRESS);
	_exit(0);
}
