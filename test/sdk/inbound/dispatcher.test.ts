import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { fireAndForgetBoundedHook, fireAndForgetHook } from "../../../src/adapters/plugin-sdk/hook-runtime.js";
import { sleep } from "../../../src/adapters/plugin-sdk/lib/timing/wait.js";
import {
  createReplyDispatcher,
  dispatchReplyWithBufferedBlockDispatcher,
} from "../../../src/adapters/plugin-sdk/reply-runtime.js";
import { fc } from "../../support/property.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe("a dispatcher", () => {
  it("delivers in order, however long each takes and whichever fail, and is idle once", async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(50), fc.boolean())), async (sends) => {
        const seen: unknown[] = [];
        const deliver = async ({ text }) => {
          const [ms, fails] = sends[text] as any;
          await sleep(ms);
          seen.push(Number(text));
          if (fails) throw new Error("down");
        };
        const dispatcher = createReplyDispatcher({
          deliver,
          onError: () => {},
          onIdle: () => void seen.push("idle"),
        } as any);
        for (const at of sends.keys()) dispatcher.sendFinalReply({ text: String(at) });
        dispatcher.markComplete();
        await vi.runAllTimersAsync();
        expect(seen).toEqual([...sends.keys(), "idle"]);
        expect(dispatcher.getFailedCounts().final).toBe(sends.filter(([, fails]) => fails).length);
      }),
    );
  });

  it.each([
    [{ text: " " }, "empty"],
    [{ text: "NO_REPLY" }, "silent"],
    [{ text: "HEARTBEAT_OK" }, "heartbeat"],
    [{ text: "NO_REPLY", mediaUrl: "m" }, ""],
    [{ text: "Done. NO_REPLY" }, "[m] Done."],
    [{ text: "NO_REPLY\nDone." }, "[m] Done."],
    [{ text: "NO_REPLY means silence" }, "[m] NO_REPLY means silence"],
    [{ text: "[m] Done." }, "[m] Done."],
  ])("makes of %j: %j", async (payload, expected) => {
    const seen: unknown[] = [];
    const dispatcher = createReplyDispatcher({
      responsePrefix: "[{model}]",
      responsePrefixContext: { model: "m" },
      deliver: ({ text }) => seen.push(text),
      onSkip: (_payload, { reason }) => seen.push(reason),
    });
    dispatcher.sendFinalReply(payload);
    await dispatcher.waitForIdle();
    expect(seen).toEqual([expected]);
  });

  it("pauses between blocks, but not before the first", async () => {
    const deliver = vi.fn();
    const dispatcher = createReplyDispatcher({ deliver, humanDelay: { mode: "custom", minMs: 500, maxMs: 500 } });
    for (const text of ["a", "b"]) dispatcher.sendBlockReply({ text });
    await vi.advanceTimersByTimeAsync(499);
    expect(deliver).toHaveBeenCalledTimes(1);
    await vi.advanceTimersByTimeAsync(1);
    expect(deliver).toHaveBeenCalledTimes(2);
  });

  it("withholds a reply whose beforeDeliver hangs", async () => {
    const [deliver, onError] = [vi.fn(), vi.fn()];
    const dispatcher = createReplyDispatcher({ deliver, onError, beforeDeliver: () => new Promise(() => {}) });
    dispatcher.sendFinalReply({ text: "a" });
    await vi.advanceTimersByTimeAsync(15_000);
    expect((await dispatcher.waitForIdle()).counts.final.failedBeforeSend).toBe(1);
    expect([deliver.mock.calls.length, onError.mock.calls.length]).toEqual([0, 1]);
  });
});

describe("typing", () => {
  const typingUnder = async (cfg, answer: any = () => ({ text: "a" })) => {
    const seen: string[] = [];
    const note = (name) => async () => void seen.push(name);
    const replyResolver = async (_ctx, options) => {
      await options.onReplyStart();
      await sleep(13_000);
      return answer();
    };
    const dispatcherOptions = { deliver: note("deliver"), onReplyStart: note("typing"), onCleanup: note("stop") };
    const done = dispatchReplyWithBufferedBlockDispatcher({ ctx: {}, cfg, dispatcherOptions, replyResolver }).catch(
      note("failed"),
    );
    await vi.advanceTimersByTimeAsync(60_000);
    await done;
    return seen;
  };

  it("is renewed until the reply is out", async () => {
    expect(await typingUnder({})).toEqual(["typing", "typing", "typing", "deliver", "stop"]);
  });

  it("stops when the turn fails", async () => {
    const cfg = { agents: { defaults: { typingIntervalSeconds: 20 } } };
    expect(await typingUnder(cfg, () => Promise.reject(new Error("down")))).toEqual(["typing", "stop", "failed"]);
  });

  it("can be turned off", async () => {
    expect(await typingUnder({ agents: { defaults: { typingMode: "never" } } })).toEqual(["deliver"]);
  });
});

describe("a hook that nobody waits for", () => {
  it("has its failure logged as one line", async () => {
    const log = vi.fn();
    fireAndForgetHook(Promise.reject(new Error("a\nb")), "sent", log);
    await vi.runAllTimersAsync();
    expect(log.mock.calls).toEqual([["sent: a b"]]);
  });

  it("waits its turn, or is dropped if the queue is full", async () => {
    const [log, ran] = [vi.fn(), [] as string[]];
    for (const name of ["a", "b", "c"]) {
      fireAndForgetBoundedHook(async () => ran.push(name), name, log, { maxConcurrency: 1, maxQueue: 1 });
    }
    await vi.runAllTimersAsync();
    expect([ran, log.mock.calls]).toEqual([["a", "b"], [[expect.stringMatching(/^c: dropped/)]]]);
  });
});
