// SPDX-License-Identifier: GPL-2.0
/* Collects the field counts of any program that was built to keep them. */
#include "cli/record/ledgers.h"
#include "lib/counts/fields.h"

static struct offered_ledger offered;

/* Few programs count fields, so the others are recorded even if this fails. */
static bool prepare(struct recorder *recorder)
{
	if (recorder->request->program)
		ledger_offer(&offered, recorder, CHANNEL_FIELDS,
			     (struct ledger_header){
				     .size = FIELDS_LEDGER_SIZE });
	return true;
}

static void save(struct recorder *recorder)
{
	GByteArray *block = g_byte_array_sized_new(1);

	wset_structs_collect(block, &offered.ledger);
	wset_writer_block(recorder->writer, WSET_BLOCK_FIELDS, block->data,
			  block->len);
	g_byte_array_unref(block);
}

static void poll_fields(struct recorder *recorder)
{
	if (ledger_is_due(&offered, recorder->now_ns))
		save(recorder);
}

static void finish(struct recorder *recorder)
{
	if (!wset_ledger_in_use(&offered.ledger))
		return;
	save(recorder);
	recorder_lost(
		recorder, "fields", offered.ledger.map->header.lost,
		"there was no room for the field counts of some threads; count fields in fewer source files, or raise ulimit -f");
}

static void release(void)
{
	ledger_withdraw(&offered);
}

const struct source fields_source = {
	.prepare = prepare,
	.poll = poll_fields,
	.finish = finish,
	.release = release,
};
