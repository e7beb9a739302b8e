// SPDX-License-Identifier: GPL-2.0
#include "lib/netlink/exchange.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/netlink/decode.h"

/* The most that the kernel puts in one batch of a dump. */
#define RECEIVE_BYTES 32768

static int add_reply(struct replies *replies, const struct nlmsghdr *header)
{
	char *item;

	if (replies->count == replies->capacity) {
		size_t capacity = 2 * replies->capacity + WSET_LEVELS;
		char *items = reallocarray(replies->items, capacity,
					   replies->item_size);

		if (!items)
			return -ENOMEM;
		replies->items = items;
		replies->capacity = capacity;
	}
	item = replies->items + replies->count++ * replies->item_size;
	memset(item, 0, replies->item_size);
	replies->decode(nlmsg_attrdata(header, GENL_HDRLEN),
			nlmsg_attrlen(header, GENL_HDRLEN), item);
	return 0;
}

static int pass_range(struct replies *replies, const struct nlmsghdr *header)
{
	uint64_t lines[WSET_RANGE_PAGES];
	struct wset_range range;

	wset_decode_range(nlmsg_attrdata(header, GENL_HDRLEN),
			  nlmsg_attrlen(header, GENL_HDRLEN), &range, lines);
	return replies->take_range(&range, replies->context);
}

/* An ack and the end of a dump both hold an errno, and then the extack. */
static int read_verdict(struct wset_client *client, struct nlmsghdr *header)
{
	int size = header->nlmsg_type == NLMSG_DONE ? sizeof(int) :
						      sizeof(struct nlmsgerr);
	struct nlattr *text = nlmsg_find_attr(header, size, NLMSGERR_ATTR_MSG);

	if (text)
		nla_strlcpy(client->message, text, sizeof(client->message));
	return *(int *)nlmsg_data(header);
}

/*
 * Reads up to the verdict, even after a failure, so that the socket stays
 * usable. nl_recvmsgs() would drop the errno with which a dump ends.
 */
static int receive(struct wset_client *client, uint32_t sequence,
		   struct replies *replies)
{
	bool done = false;
	int err = 0;

	while (!done) {
		struct sockaddr_nl sender;
		struct nlmsghdr *header;
		unsigned char *batch;
		int left = nl_recv(client->socket, &sender, &batch, NULL);

		if (left <= 0)
			return left == -NLE_NOMEM ? -ENOMEM : -EIO;
		for (header = (struct nlmsghdr *)batch; nlmsg_ok(header, left);
		     header = nlmsg_next(header, &left)) {
			if (sender.nl_pid || header->nlmsg_seq != sequence)
				continue;
			if (header->nlmsg_flags & NLM_F_DUMP_INTR)
				replies->raced = true;
			done = header->nlmsg_type == NLMSG_DONE ||
			       header->nlmsg_type == NLMSG_ERROR;
			if (!err && done)
				err = read_verdict(client, header);
			else if (!err && replies->decode)
				err = add_reply(replies, header);
			else if (!err && replies->take_range)
				err = pass_range(replies, header);
		}
		free(batch);
	}
	return err;
}

/* Frees @request. On failure, @replies is left empty. */
static int exchange(struct wset_client *client, struct nl_msg *request,
		    struct replies *replies)
{
	int err;

	client->message[0] = '\0';
	if (!request)
		return -ENOMEM;
	err = nl_send_auto(client->socket, request);
	if (err < 0)
		err = err == -NLE_NOMEM ? -ENOMEM : -EIO;
	else
		err = receive(client, nlmsg_hdr(request)->nlmsg_seq, replies);
	nlmsg_free(request);
	if (err) {
		free(replies->items);
		replies->items = NULL;
		replies->count = 0;
	}
	return err;
}

int wset_replies_take(int err, struct replies *replies, void *out, size_t count)
{
	if (!err && replies->count != count)
		err = -EPROTO;
	if (!err)
		memcpy(out, replies->items, count * replies->item_size);
	free(replies->items);
	return err;
}

struct nl_msg *wset_request_new(int family, int command, int flags)
{
	struct nl_msg *request = nlmsg_alloc();

	if (request)
		genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0,
			    flags, command, WSET_GENL_VERSION);
	return request;
}

struct family {
	int id;
	uint32_t version;
};

static void decode_family(const struct nlattr *head, int length, void *item)
{
	struct family *family = item;

	family->id = nla_get_u16(nla_find(head, length, CTRL_ATTR_FAMILY_ID));
	family->version =
		nla_get_u32(nla_find(head, length, CTRL_ATTR_VERSION));
}

/* Returns the family's ID. genl_ctrl_resolve() does not tell its version. */
static int find_family(struct wset_client *client)
{
	struct nl_msg *request =
		wset_request_new(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	struct replies replies = REPLIES(decode_family, struct family);
	struct family family;
	int err;

	if (request)
		nla_put_string(request, CTRL_ATTR_FAMILY_NAME, WSET_GENL_NAME);
	err = exchange(client, request, &replies);
	err = wset_replies_take(err, &replies, &family, 1);
	if (err)
		return err == -ENOENT ? -ENODEV : err;
	return family.version == WSET_GENL_VERSION ? family.id : -EPROTO;
}

int wset_request_send(struct wset_client *client, struct nl_msg *request,
		      struct replies *replies)
{
	int err = exchange(client, request, replies);

	/* Generic netlink itself says ENOENT once the module is unloaded. */
	if (err == -ENOENT && !client->message[0] &&
	    find_family(client) != client->family)
		return -ENODEV;
	return err;
}

static int connect_socket(struct nl_sock *socket)
{
	const int on = 1;
	int fd;

	errno = 0;
	if (genl_connect(socket))
		return errno ? -errno : -EIO;
	nl_socket_set_msg_buf_size(socket, RECEIVE_BYTES);
	fd = nl_socket_get_fd(socket);
	if (setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		return -errno;
	return 0;
}

int wset_client_open(struct wset_client **client)
{
	struct wset_client *opened = calloc(1, sizeof(*opened));
	int ret;

	*client = NULL;
	if (!opened)
		return -ENOMEM;
	opened->socket = nl_socket_alloc();
	ret = opened->socket ? connect_socket(opened->socket) : -ENOMEM;
	if (!ret)
		ret = find_family(opened);
	if (ret < 0) {
		wset_client_close(opened);
		return ret;
	}
	opened->family = ret;
	*client = opened;
	return 0;
}

struct wset_client *wset_client_of(const struct wset_client_ops *ops,
				   void *engine)
{
	struct wset_client *client = malloc(sizeof(*client));

	if (client)
		*client = (struct wset_client){ .ops = ops, .engine = engine };
	return client;
}

void *wset_client_engine(const struct wset_client *client)
{
	return client->engine;
}

void wset_client_close(struct wset_client *client)
{
	if (client && client->ops)
		client->ops->close(client->engine);
	else if (client)
		nl_socket_free(client->socket);
	free(client);
}

const char *wset_client_message(const struct wset_client *client)
{
	return client->message;
}
