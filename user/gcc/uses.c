// SPDX-License-Identifier: GPL-2.0
#include "uses.h"

#include "layouts.h"

#define ACCESS offsetof(struct field_counters, count)
#define ADDRESS offsetof(struct field_counters, address_taken)

/* How far the front end puts a bit-field's mask from its load. */
#define MASK_DISTANCE 5

struct use {
	gimple *statement;
	pointers_t *pointers;
	increments_t *increments;
	long counter; /* ACCESS or ADDRESS */
};

/* Up to 64 chosen bits of an object, from bit number @first on. */
struct bits {
	long first;
	uint64_t mask;
};

static void count_field(const struct use *use, tree owner, tree field)
{
	long counters = layouts_counters(owner, field);

	if (counters >= 0)
		(*use->increments)[counters + use->counter]++;
}

static long size_in_bits(tree size)
{
	return tree_fits_shwi_p(size) ? tree_to_shwi(size) : 0;
}

static bool is_fixed_struct(tree type)
{
	return TREE_CODE(type) == RECORD_TYPE && int_size_in_bytes(type) > 0;
}

static bool overlaps(struct bits bits, long start, long size)
{
	long low = MAX(start - bits.first, 0);
	long high = MIN(start + size - bits.first, 64);

	return low < high && (bits.mask >> low) << (64 - (high - low));
}

/* Counts the fields of @type that hold @bits, inward but not into a @whole. */
static void count_bits(const struct use *use, tree owner, tree type,
		       struct bits bits, tree whole)
{
	while (TREE_CODE(type) == ARRAY_TYPE &&
	       int_size_in_bytes(TREE_TYPE(type)) > 0) {
		owner = type = TREE_TYPE(type);
		bits.first %= size_in_bits(TYPE_SIZE(type));
	}
	if (!is_fixed_struct(type) || TYPE_MAIN_VARIANT(type) == whole)
		return;
	for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
		tree inner = TREE_TYPE(field);

		if (TREE_CODE(field) != FIELD_DECL ||
		    !overlaps(bits, int_bit_position(field),
			      size_in_bits(DECL_SIZE(field))))
			continue;
		count_field(use, owner, field);
		count_bits(use, layouts_is_dissolved(field) ? owner : inner,
			   inner,
			   { bits.first - int_bit_position(field), bits.mask },
			   whole);
	}
}

/* The struct that the fields of @object are reported in. */
static tree owner_of(tree object)
{
	while (TREE_CODE(object) == COMPONENT_REF &&
	       layouts_is_dissolved(TREE_OPERAND(object, 1)))
		object = TREE_OPERAND(object, 0);
	return TREE_TYPE(object);
}

/* The bits that the next statements keep of what @load reads. */
static uint64_t kept_bits(gimple *load)
{
	tree value = gimple_get_lhs(load);
	gimple *next = load->next;

	for (int i = 0; i < MASK_DISTANCE && next; i++, next = next->next) {
		if (!is_gimple_assign(next) ||
		    (gimple_assign_rhs1(next) != value &&
		     gimple_assign_rhs2(next) != value))
			continue;
		if (gimple_assign_rhs_code(next) == BIT_AND_EXPR &&
		    TREE_CODE(gimple_assign_rhs2(next)) == INTEGER_CST)
			return TREE_INT_CST_LOW(gimple_assign_rhs2(next));
		value = gimple_assign_lhs(next);
		if (TREE_CODE(TREE_TYPE(value)) == BOOLEAN_TYPE)
			break;
	}
	return UINT64_MAX;
}

/* Even at -O0, the front end turns a test of a bit-field into a masked load. */
static void count_masked(const struct use *use, tree reference)
{
	tree object = TREE_OPERAND(reference, 0);
	long size = MIN(size_in_bits(TREE_OPERAND(reference, 1)), 64);
	struct bits bits = { size_in_bits(TREE_OPERAND(reference, 2)),
			     kept_bits(use->statement) &
				     (UINT64_MAX >> (64 - size)) };

	count_bits(use, owner_of(object), TREE_TYPE(object), bits, NULL);
}

/* What @pointer is known to point at, or NULL. */
static tree target_of(const struct use *use, tree pointer)
{
	if (TREE_CODE(pointer) == ADDR_EXPR)
		return TREE_OPERAND(pointer, 0);
	return use->pointers->count(pointer) ? use->pointers->at(pointer) :
					       NULL;
}

/* Of *(T *)&variable.field, the front end keeps only the offset. */
static void count_by_offset(const struct use *use, tree variable, tree memory)
{
	tree type = TREE_TYPE(variable), read = TREE_TYPE(memory);
	long offset = TREE_INT_CST_LOW(TREE_OPERAND(memory, 1));

	if (offset >= 0 && int_size_in_bytes(read) < int_size_in_bytes(type) &&
	    TREE_CODE(read) != ARRAY_TYPE)
		count_bits(use, type, type, { offset * BITS_PER_UNIT, 1 },
			   TYPE_MAIN_VARIANT(read));
}

static void count_reference(const struct use *use, tree reference)
{
	tree target;

	for (; handled_component_p(reference);
	     reference = TREE_OPERAND(reference, 0)) {
		if (TREE_CODE(reference) == COMPONENT_REF)
			count_field(use, owner_of(TREE_OPERAND(reference, 0)),
				    TREE_OPERAND(reference, 1));
		else if (TREE_CODE(reference) == BIT_FIELD_REF)
			count_masked(use, reference);
		else if (TREE_CODE(reference) == ARRAY_REF)
			layouts_note_indexed(TREE_TYPE(reference));
	}
	if (TREE_CODE(reference) != MEM_REF)
		return;
	target = target_of(use, TREE_OPERAND(reference, 0));
	if (target && DECL_P(target))
		count_by_offset(use, target, reference);
	else if (target)
		count_reference(use, target);
}

/* The macros of <stdatomic.h> keep their pointer in a reserved name. */
static bool is_temporary(tree value)
{
	return TREE_CODE(value) == SSA_NAME ||
	       (VAR_P(value) && DECL_NAME(value) && is_gimple_reg(value) &&
		startswith(IDENTIFIER_POINTER(DECL_NAME(value)), "__atomic_"));
}

/* Notes a statement that only hands a field's address to a temporary. */
static bool follow_pointer(const struct use *use)
{
	gimple *statement = use->statement;
	tree target;

	if (!is_gimple_assign(statement) ||
	    !is_temporary(gimple_assign_lhs(statement)))
		return false;
	target = target_of(use, gimple_assign_rhs1(statement));
	if (!target || !handled_component_p(target))
		return false;
	if (gimple_assign_rhs_code(statement) == POINTER_PLUS_EXPR ?
		    TREE_CODE(TREE_TYPE(target)) != ARRAY_TYPE :
		    gimple_num_ops(statement) > 2)
		return false;
	(*use->pointers)[gimple_assign_lhs(statement)] = target;
	return true;
}

/* Whether a call is sure to access what its argument number @n points at. */
static bool call_accesses(const gcall *call, unsigned int n)
{
	static const char *const families[] = { "atomic_", "sync_", "mem",
						"str" };
	tree callee = gimple_call_fndecl(call), type = gimple_call_fntype(call);
	const char *name;

	if (type && TREE_CODE(type) == METHOD_TYPE)
		return n == 0;
	if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL))
		return false;
	name = IDENTIFIER_POINTER(DECL_NAME(callee));
	if (startswith(name, "__builtin_"))
		name += strlen("__builtin_");
	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (startswith(name, families[i]))
			return true;
	return false;
}

/* For "omp atomic", an address goes to its built-in through nameless variables. */
static bool feeds_atomic(const gimple *statement)
{
	tree pointer = is_gimple_assign(statement) ?
			       gimple_assign_lhs(statement) :
			       NULL;

	if (!pointer || !VAR_P(pointer) || DECL_NAME(pointer))
		return false;
	for (const gimple *next = statement->next; next; next = next->next) {
		const gcall *call = dyn_cast<const gcall *>(next);

		if (call)
			return gimple_call_num_args(call) &&
			       gimple_call_arg(call, 0) == pointer &&
			       call_accesses(call, 0);
		if (is_gimple_assign(next) &&
		    gimple_assign_rhs1(next) == pointer)
			pointer = gimple_assign_lhs(next);
	}
	return false;
}

static void count_operand(struct use *use, unsigned int n)
{
	const gcall *call = dyn_cast<const gcall *>(use->statement);
	tree operand = gimple_op(use->statement, n), target;

	if (operand && TREE_CODE(operand) == TREE_LIST)
		operand = TREE_VALUE(operand);
	if (!operand)
		return;
	target = target_of(use, operand);
	use->counter = target && !feeds_atomic(use->statement) ? ADDRESS :
								 ACCESS;
	if (target && call) {
		/* The arguments are the last operands. */
		unsigned int first = gimple_num_ops(call) -
				     gimple_call_num_args(call);

		if (n >= first && call_accesses(call, n - first))
			use->counter = ACCESS;
	}
	count_reference(use, target ?: operand);
}

/* Both pointers must be of one type, or it is more likely a container_of(). */
static void note_pointer_step(const gimple *statement)
{
	tree from, to;

	if (!is_gimple_assign(statement) ||
	    gimple_assign_rhs_code(statement) != POINTER_PLUS_EXPR)
		return;
	from = TREE_TYPE(TREE_TYPE(gimple_assign_rhs1(statement)));
	to = TREE_TYPE(TREE_TYPE(gimple_assign_lhs(statement)));
	if (TYPE_MAIN_VARIANT(from) == TYPE_MAIN_VARIANT(to))
		layouts_note_indexed(to);
}

/* For the value of "s.a = 1" or "++s.a", GCC reads back what it has stored. */
static bool reads_back(const gimple *load)
{
	const gimple *store = load->prev;
	tree read, written;

	if (!gimple_assign_load_p(load) || store->next != load ||
	    !gimple_store_p(store))
		return false;
	read = gimple_assign_rhs1(load);
	written = gimple_get_lhs(store);
	return EXPR_HAS_LOCATION(read) &&
	       EXPR_LOCATION(read) == EXPR_LOCATION(written) &&
	       operand_equal_p(read, written, 0);
}

void uses_collect(gimple *statement, pointers_t *pointers,
		  increments_t *increments)
{
	struct use use = { statement, pointers, increments, ACCESS };

	note_pointer_step(statement);
	if (is_gimple_debug(statement) || gimple_clobber_p(statement) ||
	    reads_back(statement) || follow_pointer(&use))
		return;
	for (unsigned int n = 0; n < gimple_num_ops(statement); n++)
		count_operand(&use, n);
}
