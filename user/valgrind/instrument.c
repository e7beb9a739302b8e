// SPDX-License-Identifier: GPL-2.0
/* Adds the hint stores to Valgrind's translation of the client's code. */
#include "instrument.h"

#include "libvex_guest_amd64.h"
#include "pub_tool_machine.h"

#include "hints.h"
#include "runtime/merge.h"
#include "runtime/shadow.h"

/* Offsets stay far from overflow, and fit an instruction's immediate. */
#define MAX_OFFSET (1L << 30)

/* An address, as an offset from a temporary, or from zero. */
struct place {
	IRTemp base; /* IRTemp_INVALID for zero */
	Long offset;
};

struct block {
	const IRSB *in;
	IRSB *out;
	struct place *places; /* of each temporary of @in */
	struct merge_access *accesses; /* the plain ones, in order */
	IRExpr *anchor; /* holds shadow_anchor, once a hint has needed it */
	struct merge_state merged;
};

/*
 * Half of the shadow's address, plus one. Held in a register, it lets a hint be
 * one instruction after the shift, `mov %anchor_low, -2(%line,%anchor,2)`, since
 * its low byte is 1. As a constant it would cost three more for each hint.
 */
static ULong shadow_anchor;

static IRExpr *word(ULong value)
{
	return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *bind(struct block *block, IRExpr *value)
{
	IRTypeEnv *types = block->out->tyenv;
	IRTemp temp = newIRTemp(types, typeOfIRExpr(types, value));

	addStmtToIRSB(block->out, IRStmt_WrTmp(temp, value));
	return IRExpr_RdTmp(temp);
}

static IRExpr *apply(struct block *block, IROp op, IRExpr *left, IRExpr *right)
{
	return bind(block, IRExpr_Binop(op, left, right));
}

static IRExpr *shift(struct block *block, IROp op, IRExpr *value, UChar bits)
{
	return apply(block, op, value, IRExpr_Const(IRConst_U8(bits)));
}

static IRExpr *plus(struct block *block, IRExpr *value, Long offset)
{
	return offset ? apply(block, Iop_Add64, value, word(offset)) : value;
}

static IRExpr *pick(struct block *block, IRExpr *test, IRExpr *yes, IRExpr *no)
{
	return bind(block, IRExpr_ITE(test, yes, no));
}

/* A hint that is not wanted goes to address 0, whose page is never counted. */
static void hint_byte(struct block *block, IRExpr *address, IRExpr *guard)
{
	IRExpr *slot;

	if (!block->anchor) {
		shadow_anchor = hints_shadow / 2 + 1;
		block->anchor =
			bind(block, IRExpr_Load(Iend_LE, Ity_I64,
						word((Addr)&shadow_anchor)));
	}
	if (guard)
		address = pick(block, guard, address, word(0));
	if (hints_have_decoy) {
		IRExpr *inside = plus(block, address, -WSET_HINTS_SHADOW);

		inside = apply(block, Iop_CmpLT64U, inside,
			       word(SHADOW_DECOY_SIZE));
		address = pick(block, inside, word(0), address);
	}
	slot = shift(block, Iop_Shr64, address, WSET_HINTS_LINE_SHIFT);
	slot = apply(block, Iop_Add64, slot,
		     shift(block, Iop_Shl64, block->anchor, 1));
	slot = plus(block, slot, -2);
	addStmtToIRSB(block->out,
		      IRStmt_Store(Iend_LE, slot,
				   bind(block, IRExpr_Unop(Iop_64to8,
							   block->anchor))));
}

static void hint_range(struct block *block, IRExpr *address, Int size,
		       IRExpr *guard)
{
	for (Int offset = 0; offset < size - 1; offset += MERGE_LINE)
		hint_byte(block, plus(block, address, offset), guard);
	hint_byte(block, plus(block, address, size - 1), guard);
}

static Int size_of(const struct block *block, const IRExpr *value)
{
	return sizeofIRType(typeOfIRExpr(block->in->tyenv, value));
}

/* Masked lanes, and helpers such as FXSAVE: too rare to be worth merging. */
static void hint_guarded(struct block *block, const IRStmt *statement)
{
	if (statement->tag == Ist_StoreG) {
		const IRStoreG *store = statement->Ist.StoreG.details;

		hint_range(block, store->addr, size_of(block, store->data),
			   store->guard);
	} else if (statement->tag == Ist_LoadG) {
		const IRLoadG *load = statement->Ist.LoadG.details;
		IRType widened, loaded;

		typeOfIRLoadGOp(load->cvt, &widened, &loaded);
		hint_range(block, load->addr, sizeofIRType(loaded),
			   load->guard);
	} else if (statement->tag == Ist_Dirty) {
		const IRDirty *call = statement->Ist.Dirty.details;

		if (call->mFx != Ifx_None)
			hint_range(block, call->mAddr, call->mSize,
				   call->guard);
	}
}

/* The address of an access that always happens, or NULL. */
static IRExpr *plain_access(const struct block *block, const IRStmt *statement,
			    Int *size)
{
	const IRExpr *value;
	const IRCAS *swap;

	switch (statement->tag) {
	case Ist_WrTmp:
		value = statement->Ist.WrTmp.data;
		if (value->tag != Iex_Load)
			return NULL;
		*size = sizeofIRType(value->Iex.Load.ty);
		return value->Iex.Load.addr;
	case Ist_Store:
		*size = size_of(block, statement->Ist.Store.data);
		return statement->Ist.Store.addr;
	case Ist_CAS:
		swap = statement->Ist.CAS.details;
		*size = size_of(block, swap->dataLo) * (swap->dataHi ? 2 : 1);
		return swap->addr;
	default:
		return NULL;
	}
}

static struct place place_of(const struct block *block, const IRExpr *atom)
{
	if (atom->tag == Iex_RdTmp)
		return block->places[atom->Iex.RdTmp.tmp];
	return (struct place){ IRTemp_INVALID,
			       atom->Iex.Const.con->Ico.U64 % SHADOW_REACH };
}

/* Follow additions of constants, so that pushes and fields share a base. */
static void trace_place(struct block *block, IRTemp temp, const IRExpr *value)
{
	struct place place;
	Long step;

	if (value->tag != Iex_Binop ||
	    (value->Iex.Binop.op != Iop_Add64 &&
	     value->Iex.Binop.op != Iop_Sub64) ||
	    value->Iex.Binop.arg2->tag != Iex_Const)
		return;
	step = (Long)value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
	if (step < -MAX_OFFSET || step > MAX_OFFSET)
		return;
	place = place_of(block, value->Iex.Binop.arg1);
	place.offset += value->Iex.Binop.op == Iop_Add64 ? step : -step;
	block->places[temp] = place;
}

/* List the plain accesses from statement @from up to the next way out. */
static UInt list_accesses(struct block *block, Int from)
{
	UInt count = 0;

	for (Int i = from; i < block->in->stmts_used; i++) {
		const IRStmt *statement = block->in->stmts[i];
		const IRExpr *address;
		struct place place;
		Int size;

		if (statement->tag == Ist_Exit)
			break;
		if (statement->tag == Ist_WrTmp)
			trace_place(block, statement->Ist.WrTmp.tmp,
				    statement->Ist.WrTmp.data);
		address = plain_access(block, statement, &size);
		if (!address)
			continue;
		place = place_of(block, address);
		block->accesses[count++] =
			(struct merge_access){ place.base, place.offset,
					       place.offset + size - 1 };
	}
	return count;
}

static void hint_plain(struct block *block, IRExpr *address,
		       const struct merge_access *access, UInt ahead)
{
	struct merge_plan plan = merge_next(&block->merged, access, ahead);

	/* A constant address shows whether the two ends share a line. */
	if (access->base == IRTemp_INVALID && plan.hint_first &&
	    plan.first / MERGE_LINE == plan.last / MERGE_LINE)
		plan.hint_last = false;
	if (plan.hint_first)
		hint_byte(block,
			  plus(block, address, plan.first - access->first),
			  NULL);
	if (plan.hint_last)
		hint_byte(block,
			  plus(block, address, plan.last - access->first),
			  NULL);
}

/* Copy statements from @from through the next way out. Returns what follows. */
static Int copy_run(struct block *block, Int from)
{
	UInt count = list_accesses(block, from), done = 0;

	while (from < block->in->stmts_used) {
		IRStmt *statement = block->in->stmts[from++];
		Int size;
		IRExpr *address = plain_access(block, statement, &size);

		if (address) {
			hint_plain(block, address, &block->accesses[done],
				   count - done);
			done++;
		} else {
			hint_guarded(block, statement);
		}
		addStmtToIRSB(block->out, statement);
		if (statement->tag == Ist_Exit)
			break;
	}
	return from;
}

/* mlockall(MCL_CURRENT) would fill the 2 TiB shadow: make it lock on first use. */
static void soften_mlockall(struct block *block)
{
	Int rax = offsetof(VexGuestAMD64State, guest_RAX);
	Int rdi = offsetof(VexGuestAMD64State, guest_RDI);
	IRExpr *number = bind(block, IRExpr_Get(rax, Ity_I64));
	IRExpr *flags = bind(block, IRExpr_Get(rdi, Ity_I64));
	IRExpr *is_mlockall =
		apply(block, Iop_CmpEQ64, number, word(__NR_mlockall));
	IRExpr *softened = apply(block, Iop_Or64, flags, word(MCL_ONFAULT));

	addStmtToIRSB(block->out, IRStmt_Put(rdi, pick(block, is_mlockall,
						       softened, flags)));
}

IRSB *instrument_block(const IRSB *in)
{
	Int temps = in->tyenv->types_used;
	struct block block = {
		.in = in,
		.out = deepCopyIRSBExceptStmts(in),
		/* VEX frees these when the translation is done. */
		.places = LibVEX_Alloc(temps * sizeof(struct place)),
		.accesses = LibVEX_Alloc(in->stmts_used *
					 sizeof(struct merge_access)),
	};

	for (Int temp = 0; temp < temps; temp++)
		block.places[temp] = (struct place){ temp, 0 };
	for (Int next = 0; next < in->stmts_used;)
		next = copy_run(&block, next);
	if (in->jumpkind == Ijk_Sys_syscall)
		soften_mlockall(&block);
	return block.out;
}
