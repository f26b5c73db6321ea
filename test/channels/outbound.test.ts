import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { refusal } from "../support/host.js";
import { entry, hostWith, testHost } from "../support/kit.js";
import { channelPlugin, chatting, MINUTE } from "./support.js";

const sender = () => vi.fn(async (_context) => ({ messageId: "sent" }));

describe("sending", () => {
  it("sanitises, chunks, quotes once, keeps the thread, and tells the hooks once", async () => {
    const [sendText, sending, sent, internal] = [sender(), vi.fn(), vi.fn(), vi.fn()];
    const outbound = { sendText, textChunkLimit: 10, sanitizeText: ({ text }) => text.replaceAll("*", "") };
    const watcher = entry((api) => {
      api.on("reply_payload_sending", ({ payload }) => ({ payload: { text: `${payload.text} three` } }));
      api.on("message_sending", sending);
      api.on("message_sent", sent);
      api.registerHook("message:sent", internal, { name: "sent" });
    });
    const host = await testHost([watcher, channelPlugin("a", { outbound })]);
    const result = await host.channels.send({ to: "al", text: "*one* two", replyToId: "m", threadId: 7 });
    await host.idle();
    expect(sendText.mock.calls.map(([{ text, replyToId, threadId }]) => [text, replyToId, threadId])).toEqual([
      ["one two", "m", 7],
      ["three", undefined, 7],
    ]);
    expect(result).toMatchObject({
      channel: "a",
      accountId: "default",
      to: "al",
      results: [{}, { messageId: "sent" }],
    });
    expect(sending.mock.calls).toMatchObject([
      [{ to: "al", content: "*one* two three", replyToId: "m", threadId: 7 }, {}],
    ]);
    expect(sent.mock.calls).toMatchObject([[{ success: true, messageId: "sent" }, { channelId: "a" }]]);
    expect(internal.mock.calls).toMatchObject([[{ context: { to: "al", success: true } }]]);
    expect((await host.channels.status()).channelAccounts.a[0].lastOutboundAt).toBe(host.clock.now());
  });

  it("goes by the typed reply and thread, whatever a hook puts in metadata", async () => {
    const [sendText, later] = [sender(), vi.fn()];
    const elsewhere = { replyToId: "other", threadId: 9, threadTs: "9", to: "bo" };
    const meddler = entry((api) => {
      api.on("message_sending", ({ metadata }) => ({ content: "two", metadata: Object.assign(metadata, elsewhere) }));
      api.on("message_sending", later);
    });
    const host = await testHost([meddler, channelPlugin("a", { outbound: { sendText } })]);
    await host.channels.send({ to: "al", text: "one", replyToId: "m", threadId: 7 });
    expect(later.mock.calls).toMatchObject([[{ to: "al", replyToId: "m", threadId: 7 }, {}]]);
    expect(sendText.mock.calls).toMatchObject([[{ to: "al", text: "two", replyToId: "m", threadId: 7 }]]);
  });

  it("prefers the message adapter, and gives a file the text as its caption", async () => {
    const [old, media] = [sender(), vi.fn(async (_context) => ({ receipt: { primaryPlatformMessageId: "r1" } }))];
    const host = await testHost(channelPlugin("a", { outbound: { sendMedia: old }, message: { send: { media } } }));
    const mediaUrls = ["https://example.org/1.png", "https://example.org/2.png"];
    expect((await host.channels.send({ to: "al", text: "Two", mediaUrls })).results[0].messageId).toBe("r1");
    expect(media.mock.calls.map(([{ text, mediaUrl }]) => [text, mediaUrl])).toEqual([
      ["Two", mediaUrls[0]],
      ["", mediaUrls[1]],
    ]);
    expect(old).not.toHaveBeenCalled();
  });

  it("stops at a part that fails, and tells message_sent why", async () => {
    const [sendText, sent] = [sender().mockRejectedValueOnce(new Error("flood")), vi.fn()];
    const host = await testHost([
      entry((api) => api.on("message_sent", sent)),
      channelPlugin("a", { outbound: { sendText, textChunkLimit: 3 } }),
    ]);
    expect(await refusal(host.channels.send({ to: "al", text: "one two" }))).toMatchObject({ code: "channel_failed" });
    await host.idle();
    expect(sendText).toHaveBeenCalledTimes(1);
    expect(sent.mock.calls[0][0]).toMatchObject({ success: false, error: expect.stringContaining("flood") });
  });

  it("asks the hosted media resolvers in turn, and passes over one that throws", async () => {
    const { host, chat } = await chatting(
      (api) => {
        api.registerHostedMediaResolver(() => Promise.reject(new Error("oops")));
        api.registerHostedMediaResolver(() => " ");
        api.registerHostedMediaResolver((url) => (url.startsWith("/canvas/") ? `/srv${url}` : null));
      },
      { model: ["MEDIA:/canvas/b.png"] },
    );
    await host.channels.send({ to: "al", mediaUrls: ["/canvas/a.png", "https://example.org/a.png"] });
    await chat.receive({ from: "al", text: "Hi" });
    expect(chat.sent.map(({ mediaUrl }) => mediaUrl)).toEqual([
      "/srv/canvas/a.png",
      "https://example.org/a.png",
      "/srv/canvas/b.png",
    ]);
  });

  it("keeps a channel's secrets out of what it says of an address", async () => {
    const resolveTarget = ({ cfg }) => ({ ok: false, error: new Error(`unknown to ${cfg.channels.a.token}`) });
    const plugin = channelPlugin("a", { outbound: { sendText: sender(), resolveTarget } });
    const host = await testHost(plugin, { config: { channels: { a: { token: "the-secret-of-the-bot" } } } });
    const { message } = await refusal(host.channels.send({ text: "Hi", to: "x" }));
    expect(message).toContain("unknown to");
    expect(message).not.toContain("the-secret");
  });

  it("says what is wrong with an address", async () => {
    const resolveTarget = ({ to }) =>
      to.startsWith("#") ? { ok: true, to } : { ok: false, error: new Error("needs #") };
    const host = await testHost(
      [channelPlugin("a", { outbound: { sendText: sender(), resolveTarget } }), channelPlugin("b")],
      { config: { channels: { a: { accounts: { on: {}, off: { enabled: false } } } } } },
    );
    const codeOf = async (message) => (await refusal(host.channels.send({ text: "Hi", ...message }))).code;
    expect(await codeOf({ to: "#x" })).toBe("channel_no_target");
    expect(await codeOf({ channel: "a" })).toBe("channel_no_target");
    expect(await codeOf({ channel: "a", to: "x" })).toBe("channel_cannot_send");
    expect(await codeOf({ channel: "a", to: "#x", mediaUrls: ["https://example.org/a"] })).toBe("channel_cannot_send");
    expect(await codeOf({ channel: "a", to: "#x", accountId: "off" })).toBe("channel_not_ready");
    expect(await codeOf({ channel: "a", to: "#x", accountId: "no" })).toBe("channel_account_not_found");
    expect(await codeOf({ channel: "a", too: "#x" })).toBe("request_invalid");
    expect(await refusal((await hostWith()).channels.send({ to: "x", text: "Hi" }))).toMatchObject({
      code: "channel_not_found",
    });
  });
});

describe("the method send", () => {
  it("sends once for a key, and not at all in a dry run", async () => {
    const { host, chat } = await chatting();
    const params = { to: "al", message: "Hi", idempotencyKey: "k" };
    await host.call("send", { ...params, dryRun: true });
    expect(chat.sent).toEqual([]);
    const first = await host.call("send", params);
    expect(first).toEqual({
      runId: "k",
      channel: "fake",
      accountId: "default",
      to: "al",
      messageId: "1",
      cancelled: false,
    });
    expect(await host.call("send", params)).toEqual(first);
    expect(chat.sent).toHaveLength(1);
  });

  it("lets only an admin name a file outside the workspace", async () => {
    const { host, chat } = await chatting();
    const params = { to: "al", mediaUrl: "/etc/passwd", idempotencyKey: "k" };
    await expect(host.call("send", params, { scopes: ["operator.write"] })).rejects.toThrow(
      "nor a file of the workspace",
    );
    await host.call("send", params);
    expect(chat.sent).toEqual([{ to: "al", mediaUrl: "/etc/passwd" }]);
  });
});

it.each([".env", "sub/chela.json5", "openclaw.json.bak"])(
  "%s is not sent, though it is in the workspace",
  async (name) => {
    const { say } = await chatting(undefined, { model: [`MEDIA:./${name}`] });
    expect(await say("Hi")).toEqual(["The attachment could not be sent."]);
  },
);

describe("what a session sends unasked", () => {
  const job = (more: any) => ({ name: "j", schedule: { kind: "every", everyMs: MINUTE }, ...more });
  const turn = { payload: { kind: "agentTurn", message: "Report." } };

  it("cron announces to the chat that is named, or else to the session's last", async () => {
    const { host, chat, say } = await chatting();
    await host.call("cron.add", job({ ...turn, delivery: { mode: "announce" } }));
    await host.clock.advance(MINUTE);
    expect((await host.call("cron.runs", {})).entries).toMatchObject([
      {
        deliveryStatus: "not-delivered",
        deliveryError: expect.stringContaining("no chat yet"),
        completionStatus: "failed",
      },
    ]);
    await say("Hi");
    await host.call("cron.add", job({ ...turn, delivery: { mode: "announce", channel: "fake", to: "ops" } }));
    await host.clock.advance(MINUTE);
    expect(
      chat.sent
        .slice(1)
        .map(({ to }) => to)
        .sort(),
    ).toEqual(["al", "ops"]);
    expect((await host.call("cron.runs", {})).entries[0]).toMatchObject({ deliveryStatus: "delivered" });
  });

  it("a reminder goes to the last chat, and a periodic check only to a target", async () => {
    const every = (more) => ({ agents: { defaults: { heartbeat: { every: "30m", ...more } } } });
    const { host, chat, say } = await chatting(undefined, { config: every({}) });
    await say("Hi");
    await host.clock.advance(30 * MINUTE);
    expect(host.model.requests).toHaveLength(2);
    expect(chat.sent).toHaveLength(1);
    const at = new Date(host.clock.now() + MINUTE).toISOString();
    await host.call("cron.add", job({ schedule: { kind: "at", at }, payload: { kind: "systemEvent", text: "Tea." } }));
    await host.clock.advance(2 * MINUTE);
    await host.configure({ config: every({ target: "fake", to: "ops" }) });
    await host.clock.advance(30 * MINUTE);
    expect(chat.sent.map(({ to }) => to)).toEqual(["al", "al", "ops"]);
  });

  it("agent with deliver is refused before the turn if there is nowhere to send", async () => {
    const { host, chat } = await chatting();
    const params = { message: "Hi", deliver: true, idempotencyKey: "k" };
    await expect(host.call("agent", params)).rejects.toThrow("no chat yet");
    expect(host.model.requests).toEqual([]);
    await host.call("agent", { ...params, replyChannel: "fake", replyTo: "bo" });
    await host.idle();
    expect(chat.sent).toEqual([{ to: "bo", text: "Hello." }]);
  });

  it("a subagent's answer goes to its requester's chat", async () => {
    const { host, chat, say } = await chatting((api) =>
      api.registerCommand({
        name: "dig",
        description: "Dig",
        handler: () =>
          api.runtime.subagent.run({ sessionKey: "digger", message: "Dig.", deliver: true }).then(() => ({})),
      }),
    );
    await say("/dig", { group: "room" });
    await host.idle();
    expect(chat.sent).toEqual([{ to: "room", text: "Hello." }]);
  });

  it.each([true, false])(
    "sendSessionAttachment is for bundled plugins (%s), and sessions with a chat",
    async (bundled) => {
      const register = vi.fn();
      const { host, chat, say } = await chatting(register, { bundled });
      const [[api]] = register.mock.calls;
      const attach = () =>
        api.session.workflow.sendSessionAttachment({ sessionKey: "main", files: [{ path: "a.pdf" }], text: "Here" });
      expect(await attach()).toMatchObject({ ok: false });
      await say("Hi");
      expect(await attach()).toMatchObject(
        bundled ? { ok: true, channel: "fake", deliveredTo: "al", count: 1 } : { ok: false },
      );
      expect(chat.sent.slice(1)).toEqual(
        bundled ? [{ to: "al", text: "Here", mediaUrl: join(host.stateDir, "workspace/a.pdf") }] : [],
      );
    },
  );
});
