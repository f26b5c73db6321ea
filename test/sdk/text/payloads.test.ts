import { expect, it } from "vitest";
import {
  adaptMessagePresentationForChannel,
  normalizeMessagePresentation,
  renderMessagePresentationFallbackText,
  renderPresentationForDelivery,
} from "../../../src/adapters/plugin-sdk/interactive-runtime.js";
import {
  deliverFormattedTextWithAttachments,
  deliverTextOrMediaReply,
  normalizeOutboundReplyPayload,
  sendTextMediaPayload,
} from "../../../src/adapters/plugin-sdk/reply-payload.js";
import { fc } from "../../support/property.js";
import { capabilities, presentation } from "./samples.js";

it("sends attachments as links, and nothing for an empty payload", async () => {
  const sent: unknown[] = [];
  const send = async (message) => void sent.push(message);
  expect(await deliverFormattedTextWithAttachments({ payload: { text: " " }, send })).toBe(false);
  await deliverFormattedTextWithAttachments({ payload: { text: "a", mediaUrl: "u", replyToId: "1" }, send });
  expect(sent).toEqual([{ text: "a\n\nAttachment: u", replyToId: "1" }]);
});

it("captions the first item, and goes on after a failure only if it is handled", async () => {
  const seen: unknown[] = [];
  const sendMedia = async (item) =>
    void (item.mediaUrl === "bad" ? await Promise.reject(new Error("no")) : seen.push(item));
  const reply = { payload: { mediaUrls: ["a", "bad", "b"] }, text: "t", sendMedia, sendText: async () => {} };
  expect(await deliverTextOrMediaReply({ ...reply, onMediaError: ({ index }) => void seen.push(index) })).toBe("media");
  expect(seen).toEqual([{ mediaUrl: "a", caption: "t" }, 1, { mediaUrl: "b" }]);
  await expect(deliverTextOrMediaReply(reply)).rejects.toThrow("no");
});

it("quotes once in the first mode, and reports each message once", async () => {
  const reports: unknown[] = [];
  const sendText = async ({ text, replyToId, onDeliveryResult }) => {
    if (text === "b") await onDeliveryResult([text, replyToId]);
    return [text, replyToId];
  };
  const ctx = {
    payload: { text: "a b" },
    replyToId: "1",
    replyToMode: "first",
    onDeliveryResult: (sent) => reports.push(sent),
  };
  await sendTextMediaPayload({
    channel: "c",
    ctx,
    adapter: { sendText, textChunkLimit: 1, chunker: (text) => text.split(" ") },
  });
  expect(reports).toEqual([
    ["a", "1"],
    ["b", undefined],
  ]);
});

it("drops a claim to local files, and refuses a place that is off the map", () => {
  expect(normalizeOutboundReplyPayload({ text: "a", trustedLocalMedia: true })).toEqual({ text: "a" });
  expect(() => normalizeOutboundReplyPayload({ location: { latitude: 91, longitude: 0 } })).toThrow(
    "location.latitude",
  );
});

it("shows commands and links as text, for a channel that renders nothing", async () => {
  const buttons = [
    { label: "Go", action: { type: "command", command: "/go" } },
    { label: "Doc", url: "u" },
    { label: "Dead" },
  ];
  const payload = { text: "t", presentation: { title: "T", blocks: [{ type: "buttons", buttons }] } };
  expect(await renderPresentationForDelivery({}, payload)).toEqual({ text: "t\n\nT\n\n- Go: `/go`\n- Doc: u" });
});

it("keeps the buttons of the highest priority, and lists the rest", () => {
  const buttons = [0, 2, 1].map((priority) => ({ label: `p${priority}`, value: "v", priority }));
  const limits = { actions: { maxActions: 2, maxActionsPerRow: 1 } };
  expect(
    adaptMessagePresentationForChannel({
      presentation: { blocks: [{ type: "buttons", buttons }] },
      capabilities: { limits },
    }).blocks,
  ).toEqual([
    { type: "buttons", buttons: [buttons[1]] },
    { type: "buttons", buttons: [buttons[2]] },
    { type: "context", text: "Actions:\n- p0" },
  ]);
});

it("never passes a channel's limits, and never shows callback data", () => {
  fc.assert(
    fc.property(presentation, capabilities, (raw, can: any) => {
      const adapted = adaptMessagePresentationForChannel({
        presentation: normalizeMessagePresentation(raw) ?? { blocks: [] },
        capabilities: can,
      });
      const rows = adapted.blocks.flatMap((block) =>
        block.type === "buttons" ? block.buttons.length : block.type === "select" ? 1 : [],
      );
      const { maxRows = 99, maxActions = 99, maxActionsPerRow = 99 } = can.limits?.actions ?? {};
      expect(rows.length).toBeLessThanOrEqual(maxRows);
      expect(Math.max(...rows)).toBeLessThanOrEqual(maxActionsPerRow);
      expect(rows.reduce((a, b) => a + b, 0)).toBeLessThanOrEqual(maxActions);
      expect(renderMessagePresentationFallbackText({ presentation: adapted })).not.toContain("secret");
    }),
  );
});
