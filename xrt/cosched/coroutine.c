// The public calls on a coroutine that do not suspend. Its life is in internal/coroutine.c.

#include "xrt/cosched/internal/sched.h"

XRT_INLINE xcoro* spawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                        bool detached) {
  static const xcoroargs defaults;
  if (!check_owner(sched) || !(proc || fail(XERR_ARGUMENT, "the coroutine's function is null")) ||
      (args && !check_coroutine_args(args))) {
    return NULL;
  }
  return xrt_coroutine_spawn(sched, proc, data, args ? args : &defaults, detached);
}

xcoro* xrtCoSpawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args) {
  return spawn(sched, proc, data, args, false);
}

bool xrtCoGo(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args) {
  return spawn(sched, proc, data, args, true) != NULL;
}

static bool check_finished(const xcoro* coroutine) {
  return check_handle(coroutine) && check_owner(coroutine->sched) &&
         (coroutine->phase == XRT_FINISHED || fail(XERR_STATE, "the coroutine has not returned"));
}

bool xrtCoDestroy(xcoro* coroutine) {
  if (!coroutine) return true;
  if (!check_finished(coroutine)) return false;
  xrt_coroutine_release(coroutine);
  return true;
}

void* xrtCoResult(const xcoro* coroutine) {
  return check_finished(coroutine) ? coroutine->value : NULL;
}

xcoro* xrtCoCurrent(void) { return xrt_self.coroutine ? running() : NULL; }

bool xrtCoStopping(void) { return xrt_self.coroutine && xrtCancelRequested(&running()->token); }

bool xrtCoCancel(xcoro* coroutine) {
  if (!check_handle(coroutine)) return false;
  xrtCancelRequest(&coroutine->token);
  return true;
}

xcancel* xrtCoCancelToken(const xcoro* coroutine) {
  if (!check_handle(coroutine) || !check_owner(coroutine->sched)) return NULL;
  return xrtCancelRef((xcancel*)&coroutine->token);
}
