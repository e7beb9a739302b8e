/* SPDX-License-Identifier: GPL-2.0 */
/* A client's socket: one request out, and all of its replies back. */
#ifndef WSET_LIB_NETLINK_EXCHANGE_H
#define WSET_LIB_NETLINK_EXCHANGE_H

#include <netlink/genl/genl.h>

#include "lib/netlink/client.h"

struct wset_client {
	struct nl_sock *socket;
	int family;
	char message[256];
	/* In place of the socket, or NULL. */
	const struct wset_client_ops *ops;
	void *engine;
};

/* The answer to one request: an array of structs, one for each message. */
struct replies {
	void (*decode)(const struct nlattr *head, int length, void *item);
	size_t item_size;
	char *items;
	size_t count, capacity;
	bool raced;

	/* Ranges are many, so they are passed on and not kept. */
	wset_range_fn *take_range;
	void *context;
};

#define REPLIES(decoder, type) \
	((struct replies){ .decode = (decoder), .item_size = sizeof(type) })

/* A message has a page of room, so adding our few attributes cannot fail. */
struct nl_msg *wset_request_new(int family, int command, int flags);

/* Frees @request, which may be NULL. On failure, @replies is left empty. */
int wset_request_send(struct wset_client *client, struct nl_msg *request,
		      struct replies *replies);

/* For an answer of exactly @count messages, which are copied to @out. */
int wset_replies_take(int err, struct replies *replies, void *out,
		      size_t count);

#endif /* WSET_LIB_NETLINK_EXCHANGE_H */
