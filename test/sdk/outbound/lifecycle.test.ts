import { EventEmitter } from "node:events";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import * as sdk from "../../../src/adapters/plugin-sdk/channel-lifecycle.js";
import { channelBlockedPatch, channelReadyPatch } from "../../../src/adapters/plugin-sdk/gateway-runtime.js";
import { createDeferred } from "../../../src/adapters/plugin-sdk/lib/timing/wait.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());
const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

it("a passive account runs until its abort, and onStop follows even a failed stop", async () => {
  const [controller, stop, onStop] = [new AbortController(), vi.fn().mockRejectedValue(new Error("stuck")), vi.fn()];
  const running = sdk.runPassiveAccountLifecycle({
    abortSignal: controller.signal,
    start: async () => "handle",
    stop,
    onStop,
  });
  await pass(1000);
  expect(stop).not.toHaveBeenCalled();
  controller.abort();
  await expect(running).rejects.toThrow("stuck");
  expect([stop.mock.calls, onStop.mock.calls]).toEqual([[["handle"]], [[]]]);
});

it("a server's task ends when the server has closed, and not at the abort", async () => {
  const [server, ended] = [new EventEmitter(), vi.fn()];
  const onAbort = () => void setTimeout(() => server.emit("close"), 50);
  void sdk.keepHttpServerTaskAlive({ server, abortSignal: AbortSignal.abort(), onAbort }).then(ended);
  await pass(49);
  expect(ended).not.toHaveBeenCalled();
  await pass(1);
  expect(ended).toHaveBeenCalled();
});

it("a run queue keeps each key's order through a failure, and drops what waits when it is deactivated", async () => {
  const [setStatus, onError, last, gate] = [vi.fn(), vi.fn(), vi.fn(), createDeferred()];
  const queue = sdk.createChannelRunQueue({
    setStatus: sdk.createAccountStatusSink({ accountId: "a", setStatus }),
    onError,
  });
  for (const task of [() => Promise.reject("bad"), () => gate.promise, last]) queue.enqueue("room", task);
  await pass();
  expect(onError).toHaveBeenCalledWith("bad");
  expect(setStatus).toHaveBeenLastCalledWith(expect.objectContaining({ accountId: "a", busy: true, activeRuns: 1 }));
  queue.deactivate();
  gate.resolve();
  await pass();
  expect([last.mock.calls, vi.getTimerCount()]).toEqual([[], 0]);
});

it("a watchdog reports a silence once, counted from the last touch", async () => {
  const onTimeout = vi.fn();
  const watchdog = sdk.createArmableStallWatchdog({ label: "x", timeoutMs: 1000, checkIntervalMs: 100, onTimeout });
  watchdog.arm();
  await pass(900);
  watchdog.touch();
  await pass(900);
  expect(onTimeout).not.toHaveBeenCalled();
  await pass(5000);
  expect(onTimeout.mock.calls).toEqual([[{ idleMs: 1000, timeoutMs: 1000 }]]);
});

it("a draft sends its first value at once, and then only the newest of each window", async () => {
  const send = vi.fn(async () => {});
  const loop = sdk.createDraftStreamLoop({ throttleMs: 100, isStopped: () => false, sendOrEditStreamMessage: send });
  loop.update("a");
  await pass(10);
  for (const value of ["ab", "abc"]) loop.update(value);
  await pass(89);
  expect(send.mock.calls).toEqual([["a"]]);
  await pass(1);
  expect(send.mock.calls).toEqual([["a"], ["abc"]]);
});

it("a draft's value that was not sent is kept for the next flush", async () => {
  const [send, onBackgroundFlushError] = [vi.fn().mockRejectedValueOnce("down").mockResolvedValueOnce(false), vi.fn()];
  const loop = sdk.createDraftStreamLoop({
    throttleMs: 0,
    isStopped: () => false,
    sendOrEditStreamMessage: async (text) => send(text),
    onBackgroundFlushError,
  });
  loop.update("a");
  await pass();
  for (const _ of [1, 2, 3]) await loop.flush();
  expect([send.mock.calls.flat(), onBackgroundFlushError.mock.calls]).toEqual([["a", "a", "a"], [["down"]]]);
});

it("clearing a draft waits for the send that makes its message, and a failed deletion is tried again", async () => {
  const ids: string[] = [];
  const [sent, deleteMessage, warn] = [createDeferred(), vi.fn().mockRejectedValueOnce(new Error("busy")), vi.fn()];
  const draft = sdk.createFinalizableDraftLifecycle({
    ...{ throttleMs: 0, state: { stopped: false, final: false }, deleteMessage, warn, warnPrefix: "chat" },
    sendOrEditStreamMessage: () => sent.promise.then(() => void ids.push("m1")),
    readMessageId: () => ids[0],
    clearMessageId: () => void ids.pop(),
    isValidMessageId: (value) => typeof value === "string",
  });
  draft.update("a");
  const cleared = draft.clear();
  await pass();
  sent.resolve();
  await cleared;
  await draft.cleanupPending();
  await draft.cleanupPending();
  expect([deleteMessage.mock.calls.flat(), warn.mock.calls.flat()]).toEqual([["m1", "m1"], ["chat: busy"]]);
});

it("a ready account's status keeps nothing of the failure that had blocked it", () => {
  const blocked = channelBlockedPatch("signed out");
  expect(blocked.terminalDisconnect).toBe(true);
  expect({ ...blocked, ...channelReadyPatch() }).toMatchObject({ lastError: null, terminalDisconnect: undefined });
});
