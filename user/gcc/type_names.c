// SPDX-License-Identifier: GPL-2.0
#include "type_names.h"

/* The C++ front end's own printer, which the C compiler lacks. */
extern const char *type_as_string(tree type, int flags) __attribute__((weak));

static const char *own_name(tree type)
{
	tree name = TYPE_IDENTIFIER(type);

	return name && !IDENTIFIER_ANON_P(name) ? IDENTIFIER_POINTER(name) : "";
}

/* A struct without a tag goes by its first typedef. */
static const char *tag_of(tree type)
{
	tree plain = TYPE_MAIN_VARIANT(type), first = NULL;

	if (*own_name(plain))
		return own_name(plain);
	for (type = plain; type; type = TYPE_NEXT_VARIANT(type)) {
		tree name = TYPE_NAME(type);

		if (is_typedef_decl(name) && *own_name(type) &&
		    (!first || DECL_UID(name) < DECL_UID(first)))
			first = name;
	}
	return first ? IDENTIFIER_POINTER(DECL_NAME(first)) : "";
}

string_t name_of_struct(tree type)
{
	tree declaration = TYPE_STUB_DECL(type);

	if (type_as_string && *own_name(type))
		return type_as_string(type, 0);
	if (*tag_of(type))
		return tag_of(type);
	return string_t("(unnamed at ") +
	       lbasename(DECL_SOURCE_FILE(declaration)) + ":" +
	       std::to_string(DECL_SOURCE_LINE(declaration)) + ")";
}

static string_t array_bound(tree type)
{
	tree last = TYPE_DOMAIN(type) ? TYPE_MAX_VALUE(TYPE_DOMAIN(type)) :
					NULL;

	if (!last || TREE_CODE(last) != INTEGER_CST)
		return "[]";
	return "[" + std::to_string(TREE_INT_CST_LOW(last) + 1) + "]";
}

static string_t specifier(tree type)
{
	string_t name = own_name(type);
	string_t tag = name.empty() ? "{...}" : name;

	if (is_typedef_decl(TYPE_NAME(type)))
		return name;
	switch (TREE_CODE(type)) {
	case RECORD_TYPE:
		return "struct " + tag;
	case UNION_TYPE:
		return "union " + tag;
	case ENUMERAL_TYPE:
		return "enum " + tag;
	default:
		return tag;
	}
}

/* C's declarators grow from the inside out. Parameters are left out. */
static string_t declare(tree type, string_t inside)
{
	bool derived = !is_typedef_decl(TYPE_NAME(type));

	if (derived && POINTER_TYPE_P(type))
		return declare(TREE_TYPE(type), "*" + inside);
	if (derived && (TREE_CODE(type) == ARRAY_TYPE ||
			TREE_CODE(type) == FUNCTION_TYPE)) {
		if (inside[0] == '*')
			inside = "(" + inside + ")";
		inside += TREE_CODE(type) == ARRAY_TYPE ? array_bound(type) :
							  "()";
		return declare(TREE_TYPE(type), inside);
	}
	return (TYPE_READONLY(type) ? "const " : "") + specifier(type) +
	       (inside.empty() || inside[0] == '[' ? "" : " ") + inside;
}

string_t name_of_type(tree type)
{
	if (!type_as_string || (RECORD_OR_UNION_TYPE_P(type) &&
				TYPE_NAME(type) && !*own_name(type)))
		return declare(type, "");
	return type_as_string(type, 0);
}

string_t signature_of_type(tree type)
{
	if (POINTER_TYPE_P(type))
		return "*" + signature_of_type(TREE_TYPE(type));
	if (TREE_CODE(type) == ARRAY_TYPE)
		return "[" + signature_of_type(TREE_TYPE(type));
	if (RECORD_OR_UNION_TYPE_P(type) || TREE_CODE(type) == ENUMERAL_TYPE)
		return string_t("{") + tag_of(type);
	if (INTEGRAL_TYPE_P(type))
		return (TYPE_UNSIGNED(type) ? "u" : "i") +
		       std::to_string(TYPE_PRECISION(type));
	return get_tree_code_name(TREE_CODE(type));
}
