// SPDX-License-Identifier: GPL-2.0
#include "ticker.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"

#include "channel/caller.h"

Long ticker_period;
/* What a tick comes late by is taken from the next, so none drifts. */
static Long left;
static unsigned int listener;

void ticker_start(void)
{
	union channel_key key;

	if (channel_read_key(&key, VG_(getenv)(CHANNEL_VARIABLE),
			     CHANNEL_TICKS))
		listener = key.socket;
	left = ticker_period;
}

/* Threads run one at a time, so all of them wait. */
static void tick(void)
{
	left += ticker_period;
	channel_tick(listener);
}

static IRExpr *bind_to(IRSB *out, IRExpr *value)
{
	IRTemp temp = newIRTemp(out->tyenv, typeOfIRExpr(out->tyenv, value));

	addStmtToIRSB(out, IRStmt_WrTmp(temp, value));
	return IRExpr_RdTmp(temp);
}

static IRExpr *load_left(IRSB *out)
{
	return bind_to(out, IRExpr_Load(Iend_LE, Ity_I64,
					mkIRExpr_HWord((HWord)&left)));
}

static void tick_if_due(IRSB *out)
{
	IRDirty *call = unsafeIRDirty_0_N(
		0, "tick", VG_(fnptr_to_fnentry)(tick), mkIRExprVec_0());

	call->guard = bind_to(out, IRExpr_Binop(Iop_CmpLE64S, load_left(out),
						mkIRExpr_HWord(0)));
	call->mFx = Ifx_Modify;
	call->mAddr = mkIRExpr_HWord((HWord)&left);
	call->mSize = sizeof(left);
	addStmtToIRSB(out, IRStmt_Dirty(call));
}

static void spend(IRSB *out, ULong instructions)
{
	IRExpr *rest;

	if (!instructions)
		return;
	rest = bind_to(out, IRExpr_Binop(Iop_Sub64, load_left(out),
					 mkIRExpr_HWord(instructions)));
	addStmtToIRSB(out, IRStmt_Store(Iend_LE, mkIRExpr_HWord((HWord)&left),
					rest));
}

/* A tick comes only between blocks, where no hint is ahead of its access. */
IRSB *ticker_instrument(IRSB *in)
{
	ULong instructions = 0;
	Bool begun = False;
	IRSB *out;

	if (ticker_period <= 0)
		return in;
	out = deepCopyIRSBExceptStmts(in);
	for (Int i = 0; i < in->stmts_used; i++) {
		IRStmt *statement = in->stmts[i];

		if (statement->tag == Ist_Exit) {
			spend(out, instructions);
			instructions = 0;
		}
		addStmtToIRSB(out, statement);
		if (statement->tag != Ist_IMark)
			continue;
		if (!begun)
			tick_if_due(out);
		begun = True;
		instructions++;
	}
	spend(out, instructions);
	return out;
}
