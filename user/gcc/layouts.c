// SPDX-License-Identifier: GPL-2.0
#include "layouts.h"

#include "type_names.h"

struct member {
	tree field;
	uint64_t bit_offset;
};

typedef std::vector<struct member> members_t;

static std::map<std::pair<tree, tree>, long> counters_of;
static std::set<tree> asked_about, indexed;
static std::vector<tree> described;
static string_t encoded;
static uint64_t counter_bytes;

static bool is_anonymous(tree field)
{
	return (!DECL_NAME(field) || IDENTIFIER_ANON_P(DECL_NAME(field))) &&
	       !DECL_ARTIFICIAL(field);
}

bool layouts_is_dissolved(tree field)
{
	return is_anonymous(field) &&
	       TREE_CODE(TREE_TYPE(field)) == RECORD_TYPE;
}

static uint64_t bits_of(tree field)
{
	return tree_fits_uhwi_p(DECL_SIZE(field)) ?
		       tree_to_uhwi(DECL_SIZE(field)) :
		       0;
}

/* Bit-fields without a name are padding, and empty classes take no room. */
static bool holds_data(tree field)
{
	if (TREE_CODE(field) != FIELD_DECL ||
	    (DECL_BIT_FIELD_TYPE(field) && !DECL_NAME(field)))
		return false;
	return bits_of(field) || TREE_CODE(TREE_TYPE(field)) == ARRAY_TYPE;
}

static void list_members(tree type, uint64_t start, members_t *members)
{
	for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
		if (!holds_data(field))
			continue;
		if (layouts_is_dissolved(field))
			list_members(TREE_TYPE(field),
				     start + int_bit_position(field), members);
		else
			members->push_back(
				{ field, start + int_bit_position(field) });
	}
}

/* An anonymous union is "a|b", and a base class goes by its type. */
static string_t name_of_field(tree field)
{
	tree type = TREE_TYPE(field);
	string_t name;

	if (!is_anonymous(field))
		return DECL_NAME(field) ? IDENTIFIER_POINTER(DECL_NAME(field)) :
					  name_of_type(type);
	for (tree part = TYPE_FIELDS(type); part; part = DECL_CHAIN(part)) {
		if (!holds_data(part))
			continue;
		if (!name.empty())
			name += TREE_CODE(type) == UNION_TYPE ? "|" : ",";
		name += name_of_field(part);
	}
	return name;
}

static tree declared_type(tree field)
{
	return DECL_BIT_FIELD_TYPE(field) ?: TREE_TYPE(field);
}

static uint64_t alignment_of(tree owner, tree field)
{
	if (!DECL_BIT_FIELD_TYPE(field))
		return MAX(DECL_ALIGN_UNIT(field), 1);
	return MIN(TYPE_ALIGN_UNIT(declared_type(field)),
		   TYPE_ALIGN_UNIT(owner));
}

static uint64_t flags_of_field(tree field, bool last)
{
	tree type = TREE_TYPE(field);

	if (DECL_BIT_FIELD_TYPE(field))
		return FIELD_BITS;
	if (DECL_VIRTUAL_P(field) ||
	    (DECL_ARTIFICIAL(field) && !DECL_NAME(field)))
		return FIELD_PLACED;
	if (last && TREE_CODE(type) == ARRAY_TYPE &&
	    bits_of(field) <= tree_to_uhwi(TYPE_SIZE(TREE_TYPE(type))))
		return FIELD_OPEN_ENDED;
	return 0;
}

static uint64_t flags_of_struct(tree type, const members_t &members)
{
	uint64_t flags =
		DECL_IN_SYSTEM_HEADER(TYPE_STUB_DECL(type)) ? LAYOUT_SYSTEM : 0;

	if (indexed.count(type))
		flags |= LAYOUT_INDEXED;
	for (const struct member &member : members)
		if (DECL_PACKED(member.field) ||
		    TYPE_ALIGN(declared_type(member.field)) > TYPE_ALIGN(type))
			flags |= LAYOUT_PACKED;
	return flags;
}

/*
 * As in C, structs of two files are one if their names and fields agree. But one
 * in a function or an anonymous namespace is like no other.
 */
static uint64_t key_of(tree type, const members_t &members)
{
	tree declaration = TYPE_STUB_DECL(type);
	string_t text = name_of_struct(type);
	uint64_t digest[2];

	if (decl_function_context(declaration) ||
	    text.find("{anonymous}") != string_t::npos)
		text += lbasename(DECL_SOURCE_FILE(declaration)) +
			std::to_string(DECL_SOURCE_LINE(declaration));
	text += ";" + std::to_string(int_size_in_bytes(type));
	for (const struct member &member : members)
		text += ";" + name_of_field(member.field) + " " +
			signature_of_type(declared_type(member.field)) + " " +
			std::to_string(member.bit_offset) + " " +
			std::to_string(bits_of(member.field));
	md5_buffer(text.data(), text.size(), digest);
	return digest[0];
}

static void put_number(uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		encoded += (char)(value | 0x80);
	encoded += (char)value;
}

static void put_string(const string_t &text)
{
	encoded.append(text.c_str(), text.size() + 1);
}

/* wset_get_layout() reads this. */
static void encode(tree type, const members_t &members)
{
	put_number(key_of(type, members));
	put_string(name_of_struct(type));
	put_string(DECL_SOURCE_FILE(TYPE_STUB_DECL(type)));
	put_number(DECL_SOURCE_LINE(TYPE_STUB_DECL(type)));
	put_number(int_size_in_bytes(type));
	put_number(TYPE_ALIGN_UNIT(type));
	put_number(flags_of_struct(type, members));
	put_number(members.size());
	for (const struct member &member : members) {
		put_string(name_of_field(member.field));
		put_string(name_of_type(declared_type(member.field)));
		put_number(member.bit_offset);
		put_number(bits_of(member.field));
		put_number(alignment_of(type, member.field));
		put_number(flags_of_field(member.field,
					  &member == &members.back()));
	}
}

static bool is_coroutine_frame(tree type)
{
	return TYPE_IDENTIFIER(type) &&
	       strstr(IDENTIFIER_POINTER(TYPE_IDENTIFIER(type)), ".Frame");
}

/* Not unions, structs of variable size, or those that the compiler makes up. */
static bool is_reported(tree type)
{
	return TREE_CODE(type) == RECORD_TYPE && int_size_in_bytes(type) >= 0 &&
	       !TYPE_ARTIFICIAL(type) && TYPE_STUB_DECL(type) &&
	       DECL_SOURCE_LOCATION(TYPE_STUB_DECL(type)) > BUILTINS_LOCATION &&
	       !is_coroutine_frame(type);
}

static bool comes_before(const struct member &a, const struct member &b)
{
	return a.bit_offset < b.bit_offset;
}

static members_t members_of(tree type)
{
	members_t members;

	list_members(type, 0, &members);
	std::stable_sort(members.begin(), members.end(), comes_before);
	return members;
}

static void assign_counters(tree type)
{
	described.push_back(type);
	for (const struct member &member : members_of(type)) {
		counters_of[{ type, member.field }] = counter_bytes;
		counter_bytes += sizeof(struct field_counters);
	}
}

long layouts_counters(tree owner, tree field)
{
	owner = TYPE_MAIN_VARIANT(owner);
	if (asked_about.insert(owner).second && is_reported(owner))
		assign_counters(owner);
	if (!counters_of.count({ owner, field }))
		return -1;
	return counters_of[{ owner, field }];
}

void layouts_note_indexed(tree type)
{
	indexed.insert(TYPE_MAIN_VARIANT(type));
}

static string_t table_bytes(void)
{
	struct layouts_header header = { 0, described.size() };
	string_t bytes;

	for (tree type : described)
		encode(type, members_of(type));
	header.size =
		ROUND_UP(MAX(sizeof(header) + encoded.size(), counter_bytes),
			 LAYOUTS_ALIGN);
	bytes = string_t((const char *)&header, sizeof(header)) + encoded;
	bytes.resize(header.size);
	return bytes;
}

tree layouts_define_table(void)
{
	string_t bytes = table_bytes();
	tree type = build_array_type_nelts(char_type_node, bytes.size());
	tree table = build_decl(BUILTINS_LOCATION, VAR_DECL,
				create_tmp_var_name("wset_layouts"), type);

	DECL_INITIAL(table) = build_string(bytes.size(), bytes.data());
	TREE_TYPE(DECL_INITIAL(table)) = type;
	TREE_STATIC(table) = TREE_READONLY(table) = TREE_ADDRESSABLE(table) = 1;
	DECL_ARTIFICIAL(table) = DECL_IGNORED_P(table) = 1;
	SET_DECL_ALIGN(table, LAYOUTS_ALIGN * BITS_PER_UNIT);
	DECL_USER_ALIGN(table) = 1;
	set_decl_section_name(table, LAYOUTS_SECTION);
	varpool_node::finalize_decl(table);
	varpool_node::get(table)->analyze();
	return table;
}
