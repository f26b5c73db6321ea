import { describe, expect, it, vi } from "vitest";
import {
  buildChannelOutboundSessionRoute,
  buildThreadAwareOutboundSessionRoute,
  createChannelPluginBase,
  createChatChannelPlugin,
} from "../../../src/adapters/plugin-sdk/channel-core.js";
import {
  resolveLoggerBackedRuntime,
  runStoppablePassiveMonitor,
} from "../../../src/adapters/plugin-sdk/extension-shared.js";

const base = createChannelPluginBase({
  id: "pager",
  config: { listAccountIds: () => ["default"], resolveAccount: () => ({}) },
});
const channel = (parts): any => createChatChannelPlugin({ base, ...parts });

describe("createChatChannelPlugin", () => {
  it("asks unknown senders to pair, unless the account says otherwise", () => {
    const { security } = channel({
      security: {
        dm: {
          channelKey: "pager",
          resolvePolicy: (account) => account.policy,
          resolveAllowFrom: (account) => account.senders,
        },
      },
    });
    const cfg = { channels: { pager: { accounts: { work: {} } } } };
    expect(security.resolveDmPolicy({ cfg, account: {} })).toMatchObject({ policy: "pairing", allowFrom: [] });
    expect(
      security.resolveDmPolicy({ cfg, account: { accountId: "work", policy: "allowlist", senders: ["ann"] } }),
    ).toMatchObject({ policy: "allowlist", allowFrom: ["ann"], allowFromPath: "channels.pager.accounts.work." });
  });

  it("tells an approved sender with the channel's own words", async () => {
    const notify = vi.fn();
    await channel({ pairing: { text: { idLabel: "number", message: "Welcome.", notify } } }).pairing.notifyApproval({
      id: "7",
    });
    expect(notify).toHaveBeenCalledWith({ id: "7", message: "Welcome." });
  });

  it("reads the reply mode from the section or from the account", () => {
    const mode = (threading, cfg = {}) =>
      channel({ threading }).threading.resolveReplyToMode({ cfg, chatType: "group" });
    expect([
      mode({ topLevelReplyToMode: "pager" }),
      mode({ topLevelReplyToMode: "pager" }, { channels: { pager: { replyToMode: "all" } } }),
    ]).toEqual(["off", "all"]);
    expect(
      mode({
        scopedAccountReplyToMode: {
          resolveAccount: () => ({}),
          resolveReplyToMode: () => undefined,
          fallback: "first",
        },
      }),
    ).toBe("first");
  });

  it("stamps results with the channel, and keeps the base's other senders", async () => {
    const sendMedia = vi.fn();
    const { outbound } = channel({
      outbound: { base: { sendMedia }, attachedResults: { channel: "pager", sendText: () => ({ messageId: "1" }) } },
    });
    expect([await outbound.sendText({}), outbound.sendMedia]).toEqual([
      { channel: "pager", messageId: "1" },
      sendMedia,
    ]);
  });

  it("takes whole adapters as they are", () => {
    const parts = { security: {}, pairing: { idLabel: "number" }, threading: {}, outbound: { deliveryMode: "direct" } };
    for (const [name, adapter] of Object.entries(parts)) expect(channel(parts)[name]).toBe(adapter);
  });
});

it("keeps an outbound message in the current thread only if that is of the same conversation", () => {
  const route = buildChannelOutboundSessionRoute({
    cfg: {},
    agentId: "main",
    channel: "pager",
    peer: { kind: "group", id: "Ops" },
    chatType: "group",
    from: "a",
    to: "b",
  });
  const keyFor = (more) => buildThreadAwareOutboundSessionRoute({ route, ...more }).sessionKey;
  expect(keyFor({ currentSessionKey: "agent:main:pager:group:ops:thread:7" })).toBe(
    "agent:main:pager:group:ops:thread:7",
  );
  expect(keyFor({ currentSessionKey: "agent:main:pager:group:dev:thread:7" })).toBe("agent:main:pager:group:ops");
  expect(keyFor({ replyToId: "R", threadId: 7 })).toBe("agent:main:pager:group:ops:thread:r");
});

it("stops a monitor that was still starting when its account was stopped", async () => {
  const [abort, stop] = [new AbortController(), vi.fn()];
  const running = runStoppablePassiveMonitor({ abortSignal: abort.signal, start: async () => ({ stop }) });
  abort.abort();
  await running;
  expect(stop).toHaveBeenCalledOnce();
});

it("gives a monitor a runtime that logs, and cannot end the process", () => {
  const logger = { info: vi.fn(), error: vi.fn() };
  const runtime: any = resolveLoggerBackedRuntime(undefined, logger);
  runtime.log("joined %s", "#ops", { as: "bot" });
  expect(logger.info).toHaveBeenCalledWith("joined #ops { as: 'bot' }");
  expect(() => runtime.exit(1)).toThrow(expect.objectContaining({ code: "exit_refused" }));
});
