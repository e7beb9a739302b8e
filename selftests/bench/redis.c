// SPDX-License-Identifier: GPL-2.0
#include "redis.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEYS 100000
#define VALUE_BYTES 1000

static pid_t spawn(char *const *argv)
{
	pid_t pid = fork();

	if (pid < 0)
		fatal("cannot fork: %m");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	execvp(argv[0], argv);
	perror(argv[0]);
	_exit(127);
}

static struct sockaddr_in free_address(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (bind(fd, (struct sockaddr *)&address, size) ||
	    getsockname(fd, (struct sockaddr *)&address, &size))
		fatal("cannot find a free port on the loopback: %m");
	close(fd);
	return address;
}

static bool try_connect(struct redis *redis, const struct sockaddr_in *address)
{
	if (waitpid(redis->workload.pid, NULL, WNOHANG))
		fatal("redis-server did not start; install redis-server and redis-tools");
	redis->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (!connect(redis->socket, (const struct sockaddr *)address,
		     sizeof(*address)))
		return true;
	close(redis->socket);
	return false;
}

/* The reply is good until the next call. A text ends with an empty line. */
static const char *ask(struct redis *redis, const char *command)
{
	static char reply[16384];
	size_t length = 0;

	if (dprintf(redis->socket, "%s\r\n", command) < 0)
		fatal("cannot write to Redis: %m");
	do {
		ssize_t got = read(redis->socket, reply + length,
				   sizeof(reply) - 1 - length);

		if (got <= 0)
			fatal("Redis did not answer %s", command);
		length += got;
		reply[length] = '\0';
	} while (!strstr(reply, reply[0] == '$' ? "\r\n\r\n" : "\r\n"));
	if (reply[0] == '-')
		fatal("Redis refused %s: %s", command, reply);
	return reply;
}

static uint64_t info_field(struct redis *redis, const char *command,
			   const char *key)
{
	const char *field = strstr(ask(redis, command), key);

	if (!field)
		fatal("Redis has no %s", key);
	return strtoull(field + strlen(key), NULL, 10);
}

static uint64_t progress(struct workload *workload)
{
	return info_field((struct redis *)workload, "INFO stats",
			  "keyspace_hits:");
}

static uint64_t worst_delay(struct workload *workload, uint64_t ns)
{
	uint64_t now_ns = monotonic_ns(), end_ns = now_ns + ns, worst_ns = 0;

	while (now_ns < end_ns) {
		uint64_t start_ns = now_ns;

		ask((struct redis *)workload, "PING");
		now_ns = monotonic_ns();
		if (now_ns - start_ns > worst_ns)
			worst_ns = now_ns - start_ns;
	}
	return worst_ns;
}

static void start_server(struct redis *redis, char *port,
			 const struct sockaddr_in *address, enum thp thp)
{
	char *const argv[] = { "redis-server",
			       "--bind",
			       "127.0.0.1",
			       "--port",
			       port,
			       "--save",
			       "",
			       "--disable-thp",
			       thp == THP_ON ? "no" : "yes",
			       NULL };

	setting_change(THP_SETTING("enabled"),
		       thp == THP_ON ? "always" : "never");
	redis->workload = (struct workload){
		.pid = spawn(argv),
		.progress = progress,
		.worst_delay = worst_delay,
	};
	WAIT_UNTIL(try_connect(redis, address));
	if (info_field(redis, "INFO server", "process_id:") !=
	    (uint64_t)redis->workload.pid)
		fatal("another server took port %s", port);
}

/* Under the names that redis-benchmark asks for. */
static void fill(struct redis *redis, unsigned int keys)
{
	char script[256];

	snprintf(
		script, sizeof(script),
		"EVAL \"local v = string.rep('x', %d) for i = 0, %u do redis.call('set', string.format('key:%%012d', i), v) end return 0\" 0",
		VALUE_BYTES, keys - 1);
	ask(redis, script);
}

void redis_start(struct redis *redis, enum thp thp)
{
	struct sockaddr_in address = free_address();
	char port[8], keys[16];
	char *const argv[] = { "redis-benchmark",
			       "-p",
			       port,
			       "-t",
			       "get",
			       "-r",
			       keys,
			       "-c",
			       "4",
			       "-P",
			       "16",
			       "-n",
			       "2000000000",
			       "-q",
			       NULL };

	snprintf(port, sizeof(port), "%u", ntohs(address.sin_port));
	snprintf(keys, sizeof(keys), "%u", KEYS / settings.shrink);
	start_server(redis, port, &address, thp);
	fill(redis, KEYS / settings.shrink);
	redis->load = spawn(argv);
	WAIT_UNTIL(progress(&redis->workload) > 1000);
}

void redis_stop(struct redis *redis)
{
	const pid_t pids[] = { redis->load, redis->workload.pid };

	close(redis->socket);
	for (size_t i = 0; i < ARRAY_SIZE(pids); i++) {
		kill(pids[i], SIGKILL);
		waitpid(pids[i], NULL, 0);
	}
	setting_change(THP_SETTING("enabled"), "madvise");
}
