// SPDX-License-Identifier: GPL-2.0
#include "serve/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/render/format.h"
#include "serve/metrics.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"
/* Above the usual time between scrapes, which then share a connection. */
#define IDLE_SECONDS 90U

static struct MHD_Daemon *server;

/* Takes @body over. */
static enum MHD_Result reply(struct MHD_Connection *connection,
			     unsigned int status, GString *body)
{
	size_t size = body->len;
	struct MHD_Response *response = or_out_of_memory(
		MHD_create_response_from_buffer_with_free_callback(
			size, g_string_free(body, false), g_free));
	enum MHD_Result result;

	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				METRICS_TYPE);
	MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static enum MHD_Result
answer(void *context G_GNUC_UNUSED, struct MHD_Connection *connection,
       const char *url, const char *method, const char *version G_GNUC_UNUSED,
       const char *upload G_GNUC_UNUSED, size_t *upload_size, void **seen)
{
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return reply(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
			     g_string_new("Use GET /metrics.\n"));
	/* A reply before the request has ended would close the connection. */
	if (!*seen || *upload_size) {
		*seen = connection;
		*upload_size = 0;
		return MHD_YES;
	}
	if (!strcmp(url, "/metrics"))
		return reply(connection, MHD_HTTP_OK, metrics_collect());
	return reply(connection,
		     strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK,
		     g_string_new("wset's metrics are at /metrics.\n"));
}

/* Returns a socket, or a negative errno. */
static int listen_at(const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	const int on = 1;
	int err;

	if (fd < 0)
		return -errno;
	if (!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) &&
	    !bind(fd, address->ai_addr, address->ai_addrlen) &&
	    !listen(fd, SOMAXCONN))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

static int open_listener(const char *host, unsigned int port)
{
	const struct addrinfo hints = { .ai_flags = AI_PASSIVE,
					.ai_socktype = SOCK_STREAM };
	struct addrinfo *address;
	int fd, err = getaddrinfo(*host ? host : NULL,
				  format_label("%u", port).text, &hints,
				  &address);

	if (err) {
		complain("cannot listen on '%s': %s; correct --listen", host,
			 gai_strerror(err));
		return -1;
	}
	fd = listen_at(address);
	freeaddrinfo(address);
	if (fd < 0)
		complain("cannot listen on %s:%u: %s; choose another --listen",
			 host, port, strerror(-fd));
	return fd;
}

/* Port 0 has become a real one by now. */
static void announce(int fd)
{
	char host[NI_MAXHOST], port[NI_MAXSERV];
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);

	if (getsockname(fd, (struct sockaddr *)&address, &size) ||
	    getnameinfo((struct sockaddr *)&address, size, host, sizeof(host),
			port, sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
		return;
	if (address.ss_family == AF_INET6)
		complain("serving http://[%s]:%s/metrics", host, port);
	else
		complain("serving http://%s:%s/metrics", host, port);
}

bool http_start(const char *host, unsigned int port)
{
	int fd = open_listener(host, port);

	if (fd < 0)
		return false;
	server = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL,
				  answer, NULL, MHD_OPTION_LISTEN_SOCKET, fd,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS,
				  MHD_OPTION_END);
	if (server)
		announce(fd);
	else
		complain("cannot start the HTTP server: %s", strerror(errno));
	return server;
}

void http_stop(void)
{
	if (server)
		MHD_stop_daemon(server);
	server = NULL;
}
