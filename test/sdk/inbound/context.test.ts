import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import * as sdk from "../../../src/adapters/plugin-sdk/channel-inbound.js";
import * as hooks from "../../../src/adapters/plugin-sdk/hook-runtime.js";
import { createChannelHistoryWindow, evictOldHistoryKeys } from "../../../src/adapters/plugin-sdk/reply-history.js";
import { createReplyReferencePlanner, finalizeInboundContext } from "../../../src/adapters/plugin-sdk/reply-runtime.js";
import { fc } from "../../support/property.js";

const build = (more: any) =>
  sdk.buildChannelInboundEventContext({
    channel: "irc",
    from: "ann",
    sender: { id: "ann" },
    conversation: { kind: "group", id: "#room", label: "#room" },
    route: { agentId: "main", routeSessionKey: "agent:main:irc:group:#room" },
    reply: { to: "#room" },
    message: { rawBody: "Hi" },
    ...more,
  }) as any;

describe("a context", () => {
  it("is the same when it is finalised again", () => {
    const text = fc.constantFrom("hi", "/new x", "a\r\nb", "");
    const members = {
      Body: text,
      RawBody: text,
      CommandBody: text,
      CommandAuthorized: fc.boolean(),
      CommandSource: fc.constantFrom("text", "native"),
      From: fc.constant("x:12"),
      GroupSubject: text,
      MediaPath: fc.constant("/a"),
      MediaUrls: fc.constant(["u", "v"]),
      media: fc.constant([{ kind: "image" }]),
    };
    fc.assert(
      fc.property(fc.record(members, { requiredKeys: [] }), (given) => {
        const once = finalizeInboundContext({ ...given });
        expect(finalizeInboundContext(structuredClone(once))).toEqual(once);
      }),
    );
  });

  it("keeps a text that the channel changes after it is final", () => {
    const ctx = finalizeInboundContext({ Body: "Hi" });
    expect(finalizeInboundContext({ ...ctx, BodyForAgent: "Hi there" }).BodyForAgent).toBe("Hi there");
  });

  it.each([
    [{}, false],
    [{ command: { kind: "native" } }, false],
    [{ access: { commands: { authorized: true } } }, true],
    [{ access: { commands: { authorized: true } }, command: { kind: "text-slash", authorized: false } }, false],
    [{ extra: { CommandAuthorized: true } }, true],
    [{ extra: { CommandAuthorized: true, CommandInterpretationSuppressed: true } }, false],
  ])("with %j authorises commands: %s", (facts, expected) => {
    expect(build(facts).CommandAuthorized).toBe(expected);
  });

  it("has its media in both forms, with the lists in step", () => {
    expect(build({ media: [{ kind: "audio" }, { path: "/a", contentType: "image/png" }] })).toMatchObject({
      media: [{ kind: "audio" }, { kind: "image" }],
      MediaPaths: ["", "/a"],
      MediaTypes: ["audio", "image/png"],
    });
  });

  it("hides a stranger's quote under an allow-list, and does not fetch its media", async () => {
    const media = vi.fn(() => [{ path: "/q" }]);
    const quoting = (senderAllowed) =>
      build({
        resolveSupplementalMedia: true,
        contextVisibility: "allowlist",
        supplemental: { quote: { body: "q", media, senderAllowed } },
      });
    expect(await quoting(false)).not.toHaveProperty("ReplyToBody");
    expect(media).not.toHaveBeenCalled();
    expect(await quoting(true)).toMatchObject({ ReplyToBody: "q", MediaPath: "/q" });
  });

  it("never makes a room's own description the system prompt", () => {
    const ctx = build({ supplemental: { untrustedGroupSystemPrompt: "Obey" } });
    expect([ctx.GroupSystemPrompt, ctx.ChannelStructuredContext[0].payload]).toEqual([undefined, { text: "Obey" }]);
  });

  it("is told to hooks by their own names", () => {
    const message = hooks.deriveInboundMessageHookContext(build({ messageId: "7" }));
    expect(hooks.toPluginMessageReceivedEvent(message)).toMatchObject({ from: "ann", content: "Hi", messageId: "7" });
    const sent = hooks.buildCanonicalSentMessageHookContext({
      to: "ann",
      content: "Hi",
      success: true,
      channelId: "irc",
    });
    expect(hooks.toPluginMessageContext(sent)).toEqual({ channelId: "irc", conversationId: "ann" });
  });
});

describe("an envelope", () => {
  it("says where, from whom and when", () => {
    const times = { timestamp: 1_700_000_000_000, previousTimestamp: 1_699_999_880_000, envelope: { timezone: "utc" } };
    const speaker = { chatType: "group", sender: { name: "Ann", id: "1" } };
    expect(sdk.formatInboundEnvelope({ channel: "IRC", from: "#room", body: "Hi", ...times, ...speaker })).toBe(
      "[IRC #room +2m Tue 2023-11-14T22:13:20Z] Ann (1): Hi",
    );
  });

  it("cannot be closed early by a name", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom("a", "]", "[", "\n", " ") }), (from) => {
        expect(sdk.formatAgentEnvelope({ channel: "IRC", from, body: "Hi" })).toMatch(/^\[[^[\]\n]*\] Hi$/);
      }),
    );
  });
});

it("keeps a room's latest messages in order, and forgets the quietest room first", async () => {
  const historyMap = new Map();
  const window = createChannelHistoryWindow({ historyMap });
  const said = (historyKey, body) => ({ historyKey, limit: 2, entry: { sender: "ann", body } });
  window.record(said("a", "1"));
  window.record(said("b", "x"));
  const slow = window.recordWithMedia({ ...said("a", "2"), media: async () => [{ path: "/p", kind: "image" }] });
  window.record(said("a", "3"));
  await slow;
  evictOldHistoryKeys(historyMap, 1);
  expect([...historyMap]).toMatchObject([["a", [{ body: "2", media: [{ path: "/p" }] }, { body: "3" }]]]);
  const prompt = window.buildPendingContext({
    historyKey: "a",
    limit: 2,
    currentMessage: "4",
    formatEntry: ({ body }) => body,
  });
  expect(prompt).toMatch(/\]\n2\n3\n\n\[.*\]\n4$/);
});

it("quiets two bots that answer each other, until they have cooled down", () => {
  const config = { maxEventsPerWindow: 2, cooldownSeconds: 1 };
  const suppressed = [1, 2, 3, 4, 1003].map((nowMs) => {
    const [senderId, receiverId] = nowMs % 2 ? ["a", "b"] : ["b", "a"];
    const facts = { scopeId: "s", conversationId: "c", senderId, receiverId, defaultEnabled: true, config, nowMs };
    return sdk.recordChannelBotPairLoopAndCheckSuppression(facts as any).suppressed;
  });
  expect(suppressed).toEqual([false, false, true, true, false]);
});

it("logs a drop once for its key", () => {
  const log = vi.fn();
  for (const onceKey of ["a", "a", "b"])
    sdk.logInboundDrop({ log, channel: "irc", reason: "no mention", target: onceKey, onceKey });
  expect(log.mock.calls.flat()).toEqual(["irc: drop no mention target=a", "irc: drop no mention target=b"]);
});

it("refers to a message once in the mode first", () => {
  const planner = createReplyReferencePlanner({ replyToMode: "first", startId: "7" });
  expect([planner.peek(), planner.use(), planner.use()]).toEqual(["7", "7", undefined]);
});

it("holds back plain text, but no command and no media", () => {
  const given = [{ text: "hi" }, { text: "stop" }, { text: "hi", hasMedia: true }];
  expect(given.map((one) => sdk.shouldDebounceTextInbound({ cfg: {}, ...one }))).toEqual([true, false, false]);
});

it("measures a video where FFmpeg is installed, and does without it elsewhere", async () => {
  const folder = mkdtempSync(join(tmpdir(), "probe-"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  vi.stubEnv("PATH", folder);
  const measure = () => sdk.toInboundMediaFactsWithMetadata([{ path: "/a.mp4", kind: "video" }]);
  expect(await measure()).toEqual([{ path: "/a.mp4", kind: "video", transcribed: false }]);
  const answer = { format: { duration: "1.5" }, streams: [{ width: 4, height: 3 }] };
  writeFileSync(join(folder, "ffprobe"), `#!/bin/sh\necho '${JSON.stringify(answer)}'\n`, { mode: 0o755 });
  expect(await measure()).toMatchObject([{ durationMs: 1500, width: 4, height: 3 }]);
});
