// SPDX-License-Identifier: GPL-2.0
#include "preload/frame_rule.h"

#include <stddef.h>
#include <string.h>
#include <unwind.h>

#define WORD ((long)sizeof(uintptr_t))

/* DWARF's numbers. */
#define COLUMN_BP 6
#define COLUMN_SP 7
#define COLUMN_RETURN 16
#define COLUMNS 18

/* libgcc has no header for these. They are frozen, as old programs use them. */
enum {
	UNSAVED,
	SAVED_AT_OFFSET,
	SAVED_IN_REGISTER,
	SAVED_AT_EXPRESSION
};

struct frame_state {
	void *cfa, *eh_ptr;
	long cfa_offset, args_size;
	long offsets[COLUMNS];
	unsigned short cfa_column, return_column;
	char saved[COLUMNS];
};

struct frame_state *__frame_state_for(void *pc, struct frame_state *state);
const void *_Unwind_Find_FDE(void *pc, void *bases[3]);

/* Whether the call of rt_sigreturn follows. */
static bool is_signal_return(uintptr_t instruction)
{
	static const char code[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05";

	return !memcmp((const char *)instruction + 1, code, sizeof(code) - 1);
}

static bool fits(long bytes, unsigned int bits)
{
	return bytes > 0 && !(bytes % WORD) && bytes / WORD < 1L << bits;
}

static bool is_plain(const struct frame_state *state)
{
	return (state->cfa_column == COLUMN_SP ||
		state->cfa_column == COLUMN_BP) &&
	       fits(state->cfa_offset, RULE_TOP_BITS) &&
	       state->saved[COLUMN_SP] == UNSAVED &&
	       state->saved[COLUMN_RETURN] == SAVED_AT_OFFSET &&
	       state->offsets[COLUMN_RETURN] == -WORD &&
	       (state->saved[COLUMN_BP] == UNSAVED ||
		(state->saved[COLUMN_BP] == SAVED_AT_OFFSET &&
		 fits(-state->offsets[COLUMN_BP], RULE_BP_BITS)));
}

struct frame_rule frame_rule_at(uintptr_t instruction)
{
	struct frame_rule rule = { .kind = RULE_INTRICATE };
	struct frame_state state;
	void *bases[3];

	if (!_Unwind_Find_FDE((void *)instruction, bases)) {
		rule.kind = RULE_NO_TABLE;
	} else if (!__frame_state_for((void *)instruction, &state)) {
		if (is_signal_return(instruction))
			rule.kind = RULE_SIGNAL;
	} else if (is_plain(&state)) {
		rule.kind = state.cfa_column == COLUMN_SP ? RULE_FROM_SP :
							    RULE_FROM_BP;
		rule.top = state.cfa_offset / WORD;
		rule.saved_bp = -state.offsets[COLUMN_BP] / WORD;
	} else if (state.saved[COLUMN_RETURN] == UNSAVED ||
		   state.saved[COLUMN_RETURN] > SAVED_AT_EXPRESSION) {
		rule.kind = RULE_OUTERMOST;
	}
	return rule;
}

struct search {
	struct frame *frame;
	bool reached, passed;
};

static _Unwind_Reason_Code pass_frame(struct _Unwind_Context *context,
				      void *data)
{
	struct search *search = data;
	struct frame *frame = search->frame;
	uintptr_t pc = _Unwind_GetIP(context), sp = _Unwind_GetCFA(context);

	if (!search->reached) {
		search->reached = pc == frame->pc && sp == frame->sp;
		return _URC_NO_REASON;
	}
	*frame = (struct frame){ pc, sp, _Unwind_GetGR(context, COLUMN_BP) };
	search->passed = true;
	return _URC_NORMAL_STOP;
}

/* It may need any register, and so starts again from here. */
bool frame_step_intricate(struct frame *frame)
{
	struct search search = { .frame = frame };

	_Unwind_Backtrace(pass_frame, &search);
	return search.passed;
}

/* libgcc fills a table on first use, under pthread_once(). */
void frame_rules_start(void)
{
	struct search search = { &(struct frame){ 0 }, .reached = true };

	_Unwind_Backtrace(pass_frame, &search);
}
