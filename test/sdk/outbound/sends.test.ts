import { expect, it, onTestFinished, vi } from "vitest";
import * as sdk from "../../../src/adapters/plugin-sdk/channel-outbound.js";
import * as contexts from "../../../src/adapters/plugin-sdk/channel-runtime-context.js";
import { createRawChannelSendResultAdapter } from "../../../src/adapters/plugin-sdk/channel-send-result.js";
import * as runtime from "../../../src/adapters/plugin-sdk/lib/channel-runtime/outbound.js";
import { channel } from "../../../src/adapters/plugin-sdk/lib/channel-runtime/runtime.js";
import { enterHost, findHost } from "../../../src/adapters/plugin-sdk/lib/host.js";
import { entry, testHost } from "../../support/kit.js";
import { fc } from "../../support/property.js";

/** A host with a channel whose message adapter is made from its sender. A text says what is to become of it. */
const start = async (more = {}) => {
  const sent: any[] = [];
  const sendText = async (context) => {
    if (context.text === "fail") throw new Error("down");
    if (context.text === "skip") return { outcome: "not_sent", messageId: "" };
    return { messageId: `m${sent.push(context)}` };
  };
  let own: any;
  const register = (api) => {
    own = findHost();
    api.on("message_sending", ({ content }) => ({ cancel: content === "cancel" }));
    api.registerChannel({
      id: "telegram",
      meta: { id: "telegram", label: "T", selectionLabel: "T", docsPath: "/t", blurb: "t" },
      capabilities: { chatTypes: ["direct"] },
      config: { listAccountIds: () => ["default"], resolveAccount: () => ({}) },
      message: sdk.createChannelMessageAdapterFromOutbound({ outbound: { sendText } }),
      ...more,
    });
  };
  await testHost(entry(register, "telegram"));
  const inside = (run) => enterHost(own, run);
  const send = (texts, options = {}) =>
    inside(() =>
      sdk.sendDurableMessageBatch({
        channel: "telegram",
        to: "room",
        payloads: texts.map((text) => ({ text })),
        ...options,
      }),
    );
  return { sent, inside, send };
};

it("a batch passes the host's hooks, and says what became of each payload", async () => {
  const { send } = await start();
  const onCommitReceipt = vi.fn();
  const result = await send(["a", "cancel", "NO_REPLY", "skip", "b"], { onCommitReceipt });
  expect(result).toMatchObject({ status: "sent", receipt: { platformMessageIds: ["m1", "m2"] } });
  expect(result.payloadOutcomes.map(({ status, reason }) => reason ?? status)).toEqual([
    "sent",
    "cancelled_by_message_sending_hook",
    "no_visible_payload",
    "adapter_returned_no_send",
    "sent",
  ]);
  expect(onCommitReceipt).toHaveBeenCalledWith(result.receipt);
  expect(await send(["cancel"])).toMatchObject({ status: "suppressed", results: [] });
});

it("a batch stops at a failure and keeps its receipt, unless it is best effort", async () => {
  const { send, sent } = await start();
  const onSendFailure = vi.fn();
  expect(await send(["a", "fail", "b"], { onSendFailure })).toMatchObject({
    status: "partial_failed",
    receipt: { platformMessageIds: ["m1"] },
  });
  expect(onSendFailure).toHaveBeenCalledOnce();
  await send(["fail", "c"], { bestEffort: true });
  expect(await send(["d"], { signal: AbortSignal.abort() })).toMatchObject({ status: "failed" });
  expect(await send(["e"], { channel: "none" })).toMatchObject({
    status: "failed",
    error: { code: "channel_not_found" },
  });
  expect(sent.map(({ text }) => text)).toEqual(["a", "c"]);
});

it("a vendor's old sender goes through the channel of that id, or says that there is none", async () => {
  const { inside, sent } = await start();
  const { telegram, slack } = channel as any;
  const options = { silent: true, messageThreadId: 7, replyToMessageId: 3 };
  expect(await inside(() => telegram.sendMessageTelegram("room", "hi", options))).toMatchObject({ messageId: "m1" });
  expect(sent).toMatchObject([{ to: "room", text: "hi", silent: true, threadId: 7, replyToId: "3" }]);
  await expect(inside(() => telegram.sendMessageTelegram("room", "fail"))).rejects.toThrow("down");
  await expect(inside(() => slack.sendMessageSlack("room", "hi"))).rejects.toMatchObject({ code: "channel_not_found" });
});

it("thread bindings are changed by the channel's own adapter", async () => {
  const { inside } = await start({ conversationBindings: { setMaxAgeBySessionKey: (params) => [params] } });
  const params = { channelId: "telegram", targetSessionKey: "k", maxAgeMs: 5 };
  const call = (name) => inside(() => runtime.threadBindings[name](params));
  expect(await call("setMaxAgeBySessionKeyAsync")).toEqual([{ targetSessionKey: "k", maxAgeMs: 5 }]);
  expect(call("setIdleTimeoutBySessionKey")).toEqual([]);
});

it("a runtime context is one host's, and goes with its signal unless it was replaced", async () => {
  const [first, second] = [await start(), await start()];
  const key = { channelRuntime: runtime, channelId: "telegram", capability: "client" };
  const [controller, onEvent] = [new AbortController(), vi.fn()];
  first.inside(() => {
    contexts.watchChannelRuntimeContexts({ ...key, onEvent });
    const old = contexts.registerChannelRuntimeContext({ ...key, context: "old" });
    contexts.registerChannelRuntimeContext({ ...key, context: "new", abortSignal: controller.signal });
    old.dispose();
  });
  expect([first, second].map(({ inside }) => inside(() => contexts.getChannelRuntimeContext(key)))).toEqual([
    "new",
    undefined,
  ]);
  controller.abort();
  expect(onEvent.mock.calls.map(([{ type }]) => type)).toEqual(["registered", "registered", "unregistered"]);
});

it("a sent message is known as an echo for 30 s, in its own conversation", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const message = { channel: "chat", conversationId: "room", messageId: "m1" };
  sdk.recordOutboundMessageIdentity(message);
  const asked = [{ accountId: "default" }, { conversationId: "other" }, { accountId: "work" }];
  expect(asked.map((change) => sdk.isRecentOutboundMessageIdentity({ ...message, ...change }))).toEqual([
    true,
    false,
    false,
  ]);
  vi.advanceTimersByTime(30_000);
  expect(sdk.isRecentOutboundMessageIdentity(message)).toBe(false);
});

it("a receipt of receipts has the ids of a receipt of their results, and never a chat's id", () => {
  const results = fc.array(fc.record({ messageId: fc.constantFrom("a", "b", ""), chatId: fc.constant("room") }));
  const receiptOf = (results) => sdk.createMessageReceiptFromOutboundResults({ results });
  fc.assert(
    fc.property(results, results, (first, second) => {
      const nested = receiptOf([first, second].map((some) => ({ receipt: receiptOf(some) })));
      expect(nested.platformMessageIds).toEqual(receiptOf([...first, ...second]).platformMessageIds);
      expect(nested.platformMessageIds).not.toContain("room");
    }),
  );
});

it("a raw result that is not ok is a rejection", async () => {
  const { sendText } = createRawChannelSendResultAdapter({
    channel: "chat",
    sendText: () => ({ ok: false, error: "muted" }),
  });
  await expect(sendText({})).rejects.toThrow("muted");
});

it("a declared capability needs a proof", async () => {
  const adapter = { durableFinal: { capabilities: { text: true, media: true } } };
  await expect(
    sdk.verifyChannelMessageAdapterCapabilityProofs({ adapterName: "chat", adapter, proofs: { text: () => {} } }),
  ).rejects.toThrow("proofs.media");
});

it("two acknowledgements at once tell the platform once", async () => {
  const onAck = vi.fn();
  const context = sdk.createMessageReceiveContext({ id: "1", channel: "chat", message: {}, onAck });
  await Promise.all([context.ack(), context.ack()]);
  expect([onAck.mock.calls.length, context.ackState]).toEqual([1, "acked"]);
});
