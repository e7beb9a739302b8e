// SPDX-License-Identifier: GPL-2.0
/* What every netlink request needs: who may ask, about what, and why not. */

#include "target/registry.h"
#include "abi/request.h"

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, which is the wrong one. */
int wset_request_check(const struct sk_buff *request,
		       struct netlink_ext_ack *extack)
{
	if (netlink_capable(request, CAP_SYS_ADMIN))
		return 0;
	NL_SET_ERR_MSG(extack, "wset needs CAP_SYS_ADMIN");
	return -EPERM;
}

struct wset_target *wset_request_target(const struct sk_buff *request,
					struct nlattr **attrs,
					struct netlink_ext_ack *extack)
{
	struct nlattr *id = attrs[WSET_A_ID], *pid = attrs[WSET_A_PID];
	struct wset_target *target;

	if (wset_request_check(request, extack))
		return ERR_PTR(-EPERM);
	if (!id == !pid) {
		NL_SET_ERR_MSG(extack, "give either a target's ID or its PID");
		return ERR_PTR(-EINVAL);
	}
	target = id ? wset_registry_by_id(nla_get_u64(id)) :
		      wset_registry_by_pid(nla_get_u32(pid));
	if (target)
		return target;
	NL_SET_ERR_MSG_ATTR(extack, id ?: pid, "no such target");
	return ERR_PTR(-ENOENT);
}

int wset_request_explain(int err, struct netlink_ext_ack *extack)
{
	switch (err) {
	case -ESRCH:
		NL_SET_ERR_MSG(extack, "the process has exited");
		break;
	case -EEXIST:
		NL_SET_ERR_MSG(extack, "the process is tracked already");
		break;
	case -EBUSY:
		NL_SET_ERR_MSG(extack, "the target is still running");
		break;
	case -ENOSPC:
		NL_SET_ERR_MSG(extack, "max_targets is reached");
		break;
	case -ENOMEM:
		NL_SET_ERR_MSG(
			extack,
			"out of memory, or at max_memory_mb or max_target_mb");
		break;
	case -EAGAIN:
		NL_SET_ERR_MSG(extack, "the process keeps its mmap lock busy");
		break;
	case -EINTR:
		NL_SET_ERR_MSG(extack, "interrupted by a signal");
		break;
	case -ENOENT:
		NL_SET_ERR_MSG(extack, "no such target");
		break;
	}
	return err;
}
