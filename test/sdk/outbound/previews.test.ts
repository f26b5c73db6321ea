import { afterEach, beforeEach, expect, it, vi } from "vitest";
import * as sdk from "../../../src/adapters/plugin-sdk/channel-outbound.js";
import { createDeferred } from "../../../src/adapters/plugin-sdk/lib/timing/wait.js";
import { fc } from "../../support/property.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const preview = (options = {}) => {
  const draft = { id: () => "m1", flush: async () => {}, discardPending: async () => {}, clear: vi.fn(async () => {}) };
  const lifecycle = sdk.createLivePreviewLifecycle({ draft, ...options });
  const [editFinal, send] = [vi.fn(async () => {}), vi.fn(async () => ({ visibleReplySent: true }))];
  const deliver = (adapter = {}, more = {}) =>
    lifecycle.deliver({
      kind: "final",
      payload: "answer",
      deliverNormally: send,
      adapter: { buildFinalEdit: (text) => text, editFinal, ...adapter },
      ...more,
    });
  return { lifecycle, clear: draft.clear, editFinal, send, deliver };
};

it("a preview that has become the answer is neither edited again nor deleted", async () => {
  const { lifecycle, clear, editFinal, deliver } = preview();
  expect([(await deliver()).kind, (await deliver({}, { isError: true })).kind]).toEqual([
    "preview-finalized",
    "normal-delivered",
  ]);
  await lifecycle.cleanup();
  expect([editFinal.mock.calls.length, clear.mock.calls.length, lifecycle.finalSucceeded]).toEqual([1, 0, true]);
});

it("a preview is deleted only once its replacement has been accepted", async () => {
  const { lifecycle, clear, editFinal, send, deliver } = preview({ cleanupUndelivered: true });
  editFinal.mockRejectedValue(new Error("too old"));
  send.mockRejectedValueOnce(new Error("down"));
  await expect(deliver()).rejects.toThrow("down");
  await lifecycle.cleanup();
  expect([clear.mock.calls.length, lifecycle.finalFailed]).toEqual([0, true]);
  await deliver();
  expect([clear.mock.calls.length, lifecycle.finalFailed]).toEqual([1, false]);
});

it("a failure after the edit carries the receipt of what was seen", async () => {
  const { lifecycle, deliver } = preview();
  const failing = deliver({
    buildSupplementalPayload: () => "media",
    deliverSupplemental: () => Promise.reject("big"),
  });
  await expect(failing).rejects.toMatchObject({
    code: "CHANNEL_PARTIAL_DELIVERY",
    deliveryResult: { messageIds: ["m1"] },
  });
  expect(lifecycle).toMatchObject({ finalDelivered: true, finalSucceeded: false, finalFailed: true });
});

it("a delivery that ends after a reset leaves the next turn's preview alone", async () => {
  const { lifecycle, clear, send, deliver } = preview();
  const sent = createDeferred();
  send.mockReturnValue(sent.promise);
  const late = deliver({ buildFinalEdit: () => undefined });
  lifecycle.reset();
  sent.resolve({ visibleReplySent: true });
  await late;
  expect([clear.mock.calls.length, lifecycle.finalDelivered]).toEqual([0, false]);
});

const compositor = (progress) => {
  const texts: string[] = [];
  const entry = { streaming: { mode: "progress", progress } };
  const update = (text) => void texts.push(text);
  return {
    texts,
    draft: sdk.createChannelProgressDraftCompositor({ entry, mode: "progress", active: true, seed: "s", update }),
  };
};

it("a progress draft appears only if the work lasts, and stops at the answer", async () => {
  const [quick, slow] = [compositor({ toolProgress: true }), compositor({ toolProgress: true })];
  for (const { draft } of [quick, slow])
    await draft.pushToolEvent({ name: "read", args: { path: "a.md", secret: "x" } });
  quick.draft.markFinalReplyStarted();
  await vi.advanceTimersByTimeAsync(1500);
  await slow.draft.pushToolEvent({ name: "exec", args: { command: "cat key" } });
  slow.draft.markFinalReplyStarted();
  expect(await slow.draft.pushToolProgress("late")).toBe(false);
  expect([quick.texts, slow.texts]).toEqual([[], ["Working\n\n📖 Read: a.md", "Working\n\n📖 Read: a.md\n🛠️ Exec"]]);
});

it("a quiet draft hides tools' failures, and shows a request for approval at once", async () => {
  const { draft, texts } = compositor({});
  await draft.pushCommandOutputEvent({ phase: "end", exitCode: 2 });
  expect(await draft.pushApprovalEvent({ phase: "requested", approvalId: "1", command: "rm x" })).toBe(true);
  await draft.pushPlanProgress([{ step: "Tidy", status: "in_progress" }]);
  await draft.pushApprovalEvent({ phase: "resolved", approvalId: "1" });
  expect([texts[0], texts.at(-1)]).toEqual(["Working\n\n🧩 Approval: requested; rm x", "Working\n\n▸ Tidy"]);
});

it("a compacted row fits its limit, and splits no character", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), fc.integer({ min: 1, max: 12 }), (line, limit) => {
      const row = sdk.compactChannelProgressDraftLine(line, limit);
      return [...row].length <= limit && row.isWellFormed();
    }),
  );
});

it("the flat streaming keys of older plugins count, after the nested ones", () => {
  const entry = { blockStreaming: true, streamMode: "block" };
  const read = (one) => [sdk.resolveChannelStreamingBlockEnabled(one), sdk.resolveChannelPreviewStreamMode(one, "off")];
  expect(read(entry)).toEqual([true, "block"]);
  expect(read({ ...entry, streaming: { mode: "partial", block: { enabled: false } } })).toEqual([false, "partial"]);
});
