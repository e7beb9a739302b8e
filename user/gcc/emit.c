// SPDX-License-Identifier: GPL-2.0
#include "emit.h"

#include "uapi/wset_hints.h"

#define LINE_SIZE (1L << WSET_HINTS_LINE_SHIFT)
#define MAX_ASM_REGISTERS 3

/* Returns NULL, having emitted nothing, if the target has no such instruction. */
static rtx_insn *try_emit(const struct site *site, rtx pattern)
{
	rtx_insn *insn;

	start_sequence();
	insn = emit_insn(pattern);
	end_sequence();
	if (insn_invalid_p(insn, false))
		return NULL;
	emit_insn_before_setloc(insn, site->insn, INSN_LOCATION(site->insn));
	/* The address of a jump table is one more use of its label. */
	mark_jump_label(PATTERN(insn), insn, 0);
	return insn;
}

static void must_emit(const struct site *site, rtx pattern)
{
	if (!try_emit(site, pattern))
		fatal_insn("the wset plugin cannot hint this instruction:",
			   site->insn);
}

static rtx flags_clobber(void)
{
	return gen_rtx_CLOBBER(VOIDmode, gen_rtx_REG(CCmode, FLAGS_REG));
}

/* A plain SET is a mov or a lea, neither of which changes the flags. */
rtx emit_value(const struct site *site, rtx value)
{
	rtx result = gen_reg_rtx(Pmode);

	must_emit(site, gen_rtx_SET(result, copy_rtx(value)));
	return result;
}

void emit_store(const struct site *site, rtx mem, rtx value)
{
	must_emit(site, gen_rtx_SET(mem, copy_rtx(value)));
}

static rtx emit_thread_pointer(const struct site *site)
{
	rtx self = gen_const_mem(Pmode, const0_rtx);

	set_mem_addr_space(self, ADDR_SPACE_SEG_FS);
	return emit_value(site, self);
}

rtx emit_address(const struct site *site, rtx mem, long offset)
{
	rtx address = copy_rtx(XEXP(mem, 0));
	rtx result = gen_reg_rtx(Pmode);
	subrtx_ptr_stack_t parts;

	FOR_EACH_SUBRTX_PTR(part, parts, &address, ALL)
		if (GET_CODE(**part) == UNSPEC && XINT(**part, 1) == UNSPEC_TP)
			**part = emit_thread_pointer(site);
	if (MEM_ADDR_SPACE(mem) == ADDR_SPACE_SEG_FS) {
		rtx thread = emit_thread_pointer(site);

		/* A thread-local offset is valid only as a displacement. */
		address = gen_rtx_PLUS(Pmode, thread,
				       CONSTANT_P(address) ?
					       address :
					       emit_value(site, address));
	}
	if (try_emit(site,
		     gen_rtx_SET(result, plus_constant(Pmode, copy_rtx(address),
						       offset))))
		return result;
	return emit_value(site, plus_constant(Pmode, emit_value(site, address),
					      offset));
}

const char *in_units_dialect(const char *text)
{
	if (ix86_asm_dialect == ASM_INTEL)
		text = ACONCAT((".att_syntax noprefix\n\t", text,
				"\n\t.intel_syntax noprefix", NULL));
	return ggc_strdup(text);
}

/* Emit a volatile asm that reads and overwrites @registers. It frees @text. */
static void emit_asm(const struct site *site, char *text, const rtx *registers,
		     int count)
{
	static const char *const same_as[MAX_ASM_REGISTERS] = { "0", "1", "2" };
	const char *code = in_units_dialect(text);
	rtvec inputs = rtvec_alloc(count), constraints = rtvec_alloc(count);
	rtvec body = rtvec_alloc(count + !site->keep_flags);
	rtvec labels = rtvec_alloc(0);

	for (int i = 0; i < count; i++) {
		rtx operands = gen_rtx_ASM_OPERANDS(Pmode, code, "=r", i,
						    inputs, constraints, labels,
						    UNKNOWN_LOCATION);

		MEM_VOLATILE_P(operands) = 1;
		RTVEC_ELT(inputs, i) = registers[i];
		RTVEC_ELT(constraints, i) =
			gen_rtx_ASM_INPUT(Pmode, same_as[i]);
		RTVEC_ELT(body, i) = gen_rtx_SET(gen_reg_rtx(Pmode), operands);
	}
	if (!site->keep_flags)
		RTVEC_ELT(body, count) = flags_clobber();
	must_emit(site, GET_NUM_ELEM(body) == 1 ?
				RTVEC_ELT(body, 0) :
				gen_rtx_PARALLEL(VOIDmode, body));
	free(text);
}

/* Shifts change the flags, so multiply by 4, and drop a byte between two swaps. */
static void hint_byte_keeping_flags(const struct site *site, rtx address)
{
	static_assert(WSET_HINTS_LINE_SHIFT == 8 - 2,
		      "the shift is spelled out");
	emit_asm(site,
		 xasprintf("leaq (,%%0,4), %%0\n\t"
			   "bswapq %%0\n\t"
			   "leaq (,%%0,8), %%0\n\t"
			   "leaq (,%%0,8), %%0\n\t"
			   "leaq (,%%0,4), %%0\n\t"
			   "bswapq %%0\n\t"
			   "movb $1, %#lx(%%0)",
			   WSET_HINTS_SHADOW),
		 &address, 1);
}

void hint_byte(const struct site *site, rtx address)
{
	rtx line, shift, slot;

	if (site->keep_flags) {
		hint_byte_keeping_flags(site, address);
		return;
	}
	line = gen_reg_rtx(Pmode);
	shift = gen_rtx_SET(line,
			    gen_rtx_LSHIFTRT(Pmode, address,
					     GEN_INT(WSET_HINTS_LINE_SHIFT)));
	must_emit(site, gen_rtx_PARALLEL(VOIDmode,
					 gen_rtvec(2, shift, flags_clobber())));
	/* Volatile, or the passes that remain could drop a repeated store. */
	slot = gen_rtx_MEM(QImode,
			   plus_constant(Pmode, line, WSET_HINTS_SHADOW));
	MEM_VOLATILE_P(slot) = 1;
	MEM_NOTRAP_P(slot) = 1;
	emit_store(site, slot, const1_rtx);
}

/*
 * Programs cast misaligned pointers, so a type's alignment is only likely. A
 * branch that is never taken costs less than a second hint. Out of line, the
 * last byte is hinted instead, and the line before it too if they differ.
 */
void hint_likely_aligned(const struct site *site, rtx address, long size)
{
	gcc_assert(!site->keep_flags);
	emit_asm(site,
		 xasprintf("testb $%ld, %%b0\n\t"
			   "jnz .Lwset_odd%%=\n"
			   ".Lwset_one%%=:\n\t"
			   "shrq $%d, %%0\n"
			   ".Lwset_last%%=:\n\t"
			   "movb $1, %#lx(%%0)\n\t"
			   ".subsection 1\n"
			   ".Lwset_odd%%=:\n\t"
			   "addq $%ld, %%0\n\t"
			   "testb $%ld, %%b0\n\t"
			   "jnz .Lwset_one%%=\n\t"
			   "shrq $%d, %%0\n\t"
			   "movb $1, %#lx(%%0)\n\t"
			   "jmp .Lwset_last%%=\n\t"
			   ".previous",
			   size - 1, WSET_HINTS_LINE_SHIFT, WSET_HINTS_SHADOW,
			   size - 1, LINE_SIZE - size, WSET_HINTS_LINE_SHIFT,
			   WSET_HINTS_SHADOW - 1),
		 &address, 1);
}

void hint_range(const struct site *site, rtx start, rtx end, rtx mask, int bit)
{
	/* The lea steps over the red zone. */
	const char *save = "leaq -128(%%rsp), %%rsp\n\tpushfq\n\t";
	const char *restore = "\n\tpopfq\n\tleaq 128(%%rsp), %%rsp";
	char *test = xasprintf("btq $%d, %%2\n\tjnc .Lwset_done%%=\n\t", bit);
	rtx registers[MAX_ASM_REGISTERS] = { start, end, mask };

	emit_asm(site,
		 xasprintf("%s%scmpq %%0, %%1\n\t"
			   "je .Lwset_done%%=\n\t"
			   "decq %%1\n\t"
			   "shrq $%d, %%0\n\t"
			   "shrq $%d, %%1\n"
			   ".Lwset_next%%=:\n\t"
			   "movb $1, %#lx(%%0)\n\t"
			   "incq %%0\n\t"
			   "cmpq %%1, %%0\n\t"
			   "jbe .Lwset_next%%=\n"
			   ".Lwset_done%%=:%s",
			   site->keep_flags ? save : "", mask ? test : "",
			   WSET_HINTS_LINE_SHIFT, WSET_HINTS_LINE_SHIFT,
			   WSET_HINTS_SHADOW, site->keep_flags ? restore : ""),
		 registers, mask ? 3 : 2);
	free(test);
}
