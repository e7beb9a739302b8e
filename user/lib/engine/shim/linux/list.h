/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SHIM_LIST_H
#define _SHIM_LIST_H

#include "../kernel.h"

struct list_head {
	struct list_head *next, *prev;
};

struct hlist_node {
	struct hlist_node *next, **from;
};

struct hlist_head {
	struct hlist_node *first;
};

#define hlist_empty(head) (!(head)->first)
#define hlist_unhashed(node) (!(node)->from)
#define hlist_entry(node, type, member) \
	((type *)((char *)(node)-offsetof(type, member)))

#define list_first_entry_or_null(head, type, member) \
	((head)->next == (head) ? NULL :             \
				  hlist_entry((head)->next, type, member))

static inline void INIT_LIST_HEAD(struct list_head *head)
{
	*head = (struct list_head){ head, head };
}

static inline void list_del(struct list_head *entry)
{
	entry->prev->next = entry->next;
	entry->next->prev = entry->prev;
}

static inline void list_move_tail(struct list_head *entry,
				  struct list_head *head)
{
	list_del(entry);
	*entry = (struct list_head){ head, head->prev };
	entry->prev->next = entry;
	head->prev = entry;
}

static inline void hlist_add_head(struct hlist_node *node,
				  struct hlist_head *head)
{
	*node = (struct hlist_node){ head->first, &head->first };
	head->first = node;
	if (node->next)
		node->next->from = &node->next;
}

static inline void hlist_del_init(struct hlist_node *node)
{
	if (node->from)
		*node->from = node->next;
	if (node->next)
		node->next->from = node->from;
	*node = (struct hlist_node){ 0 };
}

#endif /* _SHIM_LIST_H */
