// SPDX-License-Identifier: GPL-2.0
#include "raw.h"

#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>
#include <sys/socket.h>

#include "common/check.h"

/* The kernel sizes a dump's datagrams by the largest read so far. */
#define DATAGRAM_SIZE (8 * KIB)

bool raw_open(struct raw_socket *raw)
{
	const struct timeval patience = { .tv_sec = WAIT_SECONDS };
	const int on = 1;
	int fd;

	raw->socket = nl_socket_alloc();
	if (!raw->socket || genl_connect(raw->socket))
		fatal("cannot open a netlink socket");
	nl_socket_disable_msg_peek(raw->socket);
	nl_socket_set_msg_buf_size(raw->socket, DATAGRAM_SIZE);
	raw->family = genl_ctrl_resolve(raw->socket, WSET_GENL_NAME);
	if (raw->family < 0) {
		raw_close(raw);
		return false;
	}
	fd = nl_socket_get_fd(raw->socket);
	if (setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience,
		       sizeof(patience)))
		fatal("cannot set up a netlink socket: %m");
	return true;
}

struct raw_socket raw_connect(void)
{
	struct raw_socket raw;

	if (!raw_open(&raw))
		fatal("wset.ko is not loaded");
	return raw;
}

void raw_close(struct raw_socket *raw)
{
	nl_socket_free(raw->socket);
}

bool command_is_dump(uint8_t command)
{
	return command == WSET_CMD_GET_TARGETS ||
	       command == WSET_CMD_GET_LEVELS ||
	       command == WSET_CMD_GET_SAMPLES ||
	       command == WSET_CMD_GET_MEMBERS ||
	       command == WSET_CMD_GET_RANGES;
}

struct raw_request raw_begin(uint8_t command)
{
	struct raw_request request = {
		.header.nlmsg_len = NLMSG_HDRLEN + GENL_HDRLEN,
		.header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK,
		.generic = { .cmd = command, .version = WSET_GENL_VERSION },
	};

	if (command_is_dump(command))
		request.header.nlmsg_flags |= NLM_F_DUMP;
	return request;
}

struct raw_request raw_about(uint8_t command, uint16_t selector, uint64_t value)
{
	struct raw_request request = raw_begin(command);

	if (command != WSET_CMD_GET_STATUS)
		raw_put_value(&request, selector, value);
	if (command == WSET_CMD_GET_SAMPLES)
		raw_put_value(&request, WSET_A_LEVEL, 0);
	return request;
}

uint32_t raw_put(struct raw_request *request, uint16_t type, const void *data,
		 size_t size)
{
	const struct nlattr head = { NLA_HDRLEN + size, type };
	uint32_t offset = request->header.nlmsg_len;
	char *place = (char *)request + offset;

	request->header.nlmsg_len += NLA_ALIGN(head.nla_len);
	if (request->header.nlmsg_len > sizeof(*request))
		fatal("a request is too long");
	memcpy(place, &head, NLA_HDRLEN);
	memcpy(place + NLA_HDRLEN, data, size);
	return offset;
}

uint32_t raw_put_number(struct raw_request *request, uint16_t type,
			uint64_t value, size_t size)
{
	return raw_put(request, type, &value, size);
}

size_t attribute_size(uint16_t type)
{
	if (type == WSET_A_ID || type == WSET_A_PERIOD_NS ||
	    type == WSET_A_SEED || type == WSET_A_FROM || type == WSET_A_MEMBER)
		return sizeof(uint64_t);
	return type == WSET_A_FINAL ? 0 : sizeof(uint32_t);
}

uint32_t raw_put_value(struct raw_request *request, uint16_t type,
		       uint64_t value)
{
	return raw_put_number(request, type, value, attribute_size(type));
}

uint64_t raw_get_u64(struct nlmsghdr *message, uint16_t type)
{
	struct nlattr *found = nlmsg_find_attr(message, GENL_HDRLEN, type);

	if (!found)
		fatal("a reply lacks attribute %u", type);
	return nla_get_u64(found);
}

/* The kernel may have no memory for a request or a reply. */
static void take_socket_error(struct raw_reply *reply)
{
	if (errno != ENOBUFS)
		fatal("no reply to a request: %m");
	reply->done = true;
	reply->error = ENOBUFS;
}

/* An error and the end of a dump both start with an errno. */
static void take_verdict(struct nlmsghdr *message, struct raw_reply *reply)
{
	int size = message->nlmsg_type == NLMSG_DONE ? sizeof(int) :
						       sizeof(struct nlmsgerr);
	struct nlattr *found;

	reply->done = true;
	reply->error = -*(int *)nlmsg_data(message);
	found = nlmsg_find_attr(message, size, NLMSGERR_ATTR_MSG);
	if (found)
		nla_strlcpy(reply->message, found, sizeof(reply->message));
	found = nlmsg_find_attr(message, size, NLMSGERR_ATTR_OFFS);
	if (found)
		reply->offset = nla_get_u32(found);
}

static void receive(struct raw_socket *raw, struct raw_reply *reply)
{
	uint32_t datagram[DATAGRAM_SIZE / sizeof(uint32_t)];
	struct nlmsghdr *message = (struct nlmsghdr *)datagram;
	int left = (int)recv(nl_socket_get_fd(raw->socket), datagram,
			     sizeof(datagram), 0);

	if (left < 0)
		take_socket_error(reply);
	for (; nlmsg_ok(message, left); message = nlmsg_next(message, &left)) {
		if (message->nlmsg_flags & NLM_F_DUMP_INTR)
			reply->interrupted = true;
		if (message->nlmsg_type != raw->family) {
			take_verdict(message, reply);
			continue;
		}
		reply->count++;
		if (reply->visit)
			reply->visit(message, reply->context);
	}
}

void raw_start(struct raw_socket *raw, struct raw_request *request,
	       struct raw_reply *reply)
{
	request->header.nlmsg_type = raw->family;
	if (send(nl_socket_get_fd(raw->socket), request,
		 request->header.nlmsg_len, 0) < 0)
		take_socket_error(reply);
	else
		receive(raw, reply);
}

void raw_finish(struct raw_socket *raw, struct raw_reply *reply)
{
	while (!reply->done)
		receive(raw, reply);
}

struct raw_reply raw_ask(struct raw_socket *raw, struct raw_request *request)
{
	struct raw_reply reply = {};

	raw_start(raw, request, &reply);
	raw_finish(raw, &reply);
	return reply;
}
