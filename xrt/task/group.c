// The public calls on a group. Its tasks' side is in internal/group.c.

#include "xrt/task/group.h"

#include "xrt/task/internal/group.h"
#include "xrt/task/internal/pool.h"
#include "xrt/wait/internal/alloc.h"

_Static_assert(offsetof(xgroup, token) == 0, "the token's last reference frees the group");

static bool check_args(const xgroupargs* args) {
  if (args->Reserved[0] || args->Reserved[1] || args->Reserved[2]) {
    return fail(XERR_ARGUMENT, "the reserved fields of xgroupargs must be zero");
  }
  return args->Pool || xrt_self.coroutine ||
         fail(XERR_STATE, "outside a coroutine, a group needs a pool");
}

// Returns NULL with XERR_MEMORY.
static xrt_worker* find_home(xpool* pool) {
  if (pool) return running_worker_of(pool) ? running_worker() : worker_of(pool, xrt_thread_id());
  if (running_worker()) return running_worker();
  xrt_worker* worker = xrt_alloc(sizeof *worker, "out of memory for a scheduler's queue of tasks");
  if (worker) xrt_worker_init(worker, xrt_running_sched, NULL);
  return worker;
}

static xcancel* default_parent(void) {
  return xrt_self.coroutine && coroutine_waiter()->cancel ? &running()->token : NULL;
}

xgroup* xrtGroupCreate(const xgroupargs* args) {
  static const xgroupargs defaults;
  if (!args) args = &defaults;
  xrt_worker* home = check_args(args) ? find_home(args->Pool) : NULL;
  xgroup* group = home ? xrt_alloc(sizeof *group, "out of memory for a group") : NULL;
  if (!group) return NULL;
  *group = (xgroup){.limit = args->Limit ? args->Limit : SIZE_MAX,
                    .drop = args->Drop,
                    .context = args->Context,
                    .pool = home->pool,
                    .home = home,
                    .member.token = &group->token};
  token_init(&group->token, xrt_free);
  xcancel* parent = args->Cancel ? args->Cancel : default_parent();
  if (parent) xrt_token_adopt(parent, &group->token);
  if (!xrt_mailbox_add_group(home->sched, &group->member)) xrt_token_request(&group->token, NULL);
  return group;
}

bool xrtGroupGo(xgroup* group, xcoroproc proc, void* data, const xcoroargs* args) {
  if (!check_group(group)) return false;
  if (group->pool ? !check_pool_open(group->pool) : !check_sched_open(group->home->sched))
    return false;
  xrt_task* task = xrt_task_create(group, proc, data, args);
  if (task) xrt_group_add(group, task);
  return task != NULL;
}

xcancel* xrtGroupToken(xgroup* group) { return check_group(group) ? &group->token : NULL; }

// ---- Waiting.

// For a group that has tasks.
static bool check_wait_can_end(const xgroup* group) {
  const xrt_task* own = xrt_self.coroutine ? xrt_task_of(running()) : NULL;
  if (own && own->group == group) return fail(XERR_STATE, "a task cannot wait for its own group");
  bool is_on_their_thread = group->pool ? running_worker_of(group->pool) != NULL
                                        : group->home->sched->owner == xrt_self.id;
  return may_suspend() || !is_on_their_thread ||
         fail(XERR_STATE, "the wait would block a thread that the group's tasks need");
}

// Returns XWAIT_OK once there has been no task, XWAIT_CANCELLED, or XWAIT_ERROR.
static xwaitresult wait_until_done(xgroup* group, xrt_caller caller) {
  lock_acquire(&group->waiters.lock);
  bool is_done = load_relaxed(&group->unfinished) == 0;
  if (is_done || !check_wait_can_end(group)) {
    lock_release(&group->waiters.lock);
    return is_done ? XWAIT_OK : XWAIT_ERROR;
  }
  xrt_wait_request request = {.describe = xrt_group_describe, .subject = group};
  return xrt_wait_list_wait(&group->waiters, &request, XRT_LIMIT_NONE, caller);
}

// A task that fails cancels the group before it leaves, so most groups need no lock here.
static void* take_failure(xgroup* group) {
  if (!cancel_flag_is_set(&group->token.flag)) return NULL;
  lock_acquire(&group->waiters.lock);
  void* failure = group->failure;
  group->failure = NULL;
  lock_release(&group->waiters.lock);
  return failure;
}

xwaitresult xrtGroupWait(xgroup* group, void** error) {
  if (error) *error = NULL;
  if (!check_group(group)) return XWAIT_ERROR;
  token_ref(&group->token);  // Another waiter may see the same end first, and destroy the group.
  yield_if_due(XRT_LIMIT_NONE);
  xwaitresult result = wait_until_done(group, any_caller(NULL));
  if (result == XWAIT_CANCELLED) {
    xrt_token_request(&group->token, xrt_cause_of(&running()->token));
    wait_until_done(group, any_shielded_caller());
  }
  if (result != XWAIT_ERROR) {
    if (error) *error = take_failure(group);
    if (cancel_flag_is_set(&group->token.flag)) result = XWAIT_CANCELLED;
  }
  xrt_token_unref(&group->token);
  return result;
}

bool xrtGroupDestroy(xgroup* group) {
  if (!group) return true;
  if (!xrt_group_is_done(group)) {
    if (!check_wait_can_end(group)) return false;
    xrt_token_request(&group->token, NULL);
    wait_until_done(group, any_shielded_caller());
  }
  void* failure = take_failure(group);
  if (failure && group->drop) group->drop(failure, group->context);
  xrt_mailbox_remove_group(group->home->sched, &group->member);
  xrt_token_unref(&group->token);
  return true;
}
