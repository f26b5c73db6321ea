import { afterEach, beforeEach, expect, it, vi } from "vitest";
import * as sdk from "../../../src/adapters/plugin-sdk/channel-feedback.js";
import {
  createChannelReplyPipeline,
  createTypingCallbacks,
} from "../../../src/adapters/plugin-sdk/channel-reply-pipeline.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());
const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

it("typing is renewed until its time limit, and stopped once", async () => {
  const [start, stop] = [vi.fn(), vi.fn()];
  const typing = createTypingCallbacks({ start, stop, onStartError: vi.fn(), maxDurationMs: 7000 });
  await typing.onReplyStart();
  await pass(20_000);
  typing.onIdle();
  await typing.onReplyStart();
  expect([start.mock.calls.length, stop.mock.calls.length, vi.getTimerCount()]).toEqual([3, 1, 0]);
});

it("typing gives up after two failures in a row, and a hanging platform does not hold the reply", async () => {
  const onStartError = vi.fn();
  await createTypingCallbacks({ start: () => Promise.reject("no"), onStartError }).onReplyStart();
  await createTypingCallbacks({ start: () => new Promise(() => {}), onStartError }).onReplyStart();
  await pass(30_000);
  expect(onStartError).toHaveBeenCalledTimes(2);
});

it("the most specific prefix wins, an empty one too, and it learns the model", () => {
  const cfg = {
    messages: { responsePrefix: "auto" },
    agents: { list: [{ id: "main", identity: { name: "Bo" } }] },
    channels: { chat: { responsePrefix: "[{model} {constructor}]", accounts: { bare: { responsePrefix: "" } } } },
  };
  const prefixFor = (scope) => {
    const pipeline = createChannelReplyPipeline({ cfg, agentId: "main", ...scope });
    pipeline.onModelSelected({ provider: "p", model: "org/big-20260101" });
    return pipeline.resolveResponsePrefix();
  };
  expect([{}, { channel: "chat" }, { channel: "chat", accountId: "bare" }].map(prefixFor)).toEqual([
    "[Bo]",
    "[big {constructor}]",
    undefined,
  ]);
});

it("an acknowledgement is removed only if it was set", async () => {
  const remove = vi.fn(async () => {});
  for (const send of [async () => {}, () => Promise.reject("no")]) {
    const ackReaction = sdk.createAckReactionHandle({ ackReactionValue: "👀", send, remove });
    sdk.removeAckReactionHandleAfterReply({ removeAfterReply: true, ackReaction });
  }
  await pass();
  expect(remove).toHaveBeenCalledTimes(1);
});

const reactions = async (options) => {
  const calls: string[] = [];
  const adapter = {
    setReaction: async (emoji) => void calls.push(`+${emoji}`),
    removeReaction: async (emoji) => void calls.push(`-${emoji}`),
  };
  const status = sdk.createStatusReactionController({ enabled: true, adapter, initialEmoji: "👀", ...options });
  status.setQueued();
  status.setThinking();
  status.setTool("web_search");
  await pass(10_000);
  void status.setDone();
  status.setThinking();
  await pass(60_000);
  return calls;
};

it("status reactions skip passing states, show a stall, and end with one", async () => {
  expect(await reactions({})).toEqual(["+👀", "+🔎", "+⏳", "+✅", "-👀", "-🔎", "-⏳"]);
});

it("a mere acknowledgement keeps its first reaction, and a disabled controller sets none", async () => {
  expect([await reactions({ presentation: "acknowledgement" }), await reactions({ enabled: false })]).toEqual([
    ["+👀"],
    [],
  ]);
});
