import { describe, expect, it } from "vitest";
import {
  createChannelPairingController,
  readChannelAllowFromStoreSync,
} from "../../src/adapters/plugin-sdk/channel-pairing.js";
import { enterHost } from "../../src/adapters/plugin-sdk/lib/host.js";
import { requireHost } from "../../src/adapters/plugin-sdk/lib/require-host.js";
import { testHost } from "../support/kit.js";

const HOUR = 3_600_000;

/** A channel with two accounts, which admits and pairs as the official ones do. */
const open = async (adapter = {}, config = {}) => {
  const heard: any[] = [];
  let sdk;
  const register = (api) => {
    sdk = requireHost("test");
    api.on("channel_pairing_requested", (...args) => void heard.push(args));
    api.registerChannel({
      plugin: {
        id: "chat",
        meta: { id: "chat", label: "Chat", selectionLabel: "Chat", docsPath: "", blurb: "" },
        capabilities: { chatTypes: ["direct"] },
        config: { listAccountIds: () => ["default", "work", "shut"], resolveAccount: (_cfg, name) => ({ name }) },
        security: { resolveDmPolicy: ({ accountId }) => ({ policy: accountId === "shut" ? "disabled" : "pairing" }) },
        pairing: {
          idLabel: "nick",
          normalizeAllowEntry: (entry) => entry.replace(/^chat:/, "").toLowerCase(),
          ...adapter,
        },
      },
    });
  };
  const host = await testHost(
    { entry: { id: "chat", register }, manifest: { channels: ["chat"] } },
    { config, now: 0 },
  );

  const write = (senderId, { accountId = "default", kind = "direct", dmPolicy = "pairing" } = {}) =>
    enterHost(sdk, async () => {
      const { ingress } = await sdk.runtime.channel.inbound.ingress.resolveStable({
        ...{ channelId: "chat", accountId, useDefaultPairingStore: true, dmPolicy, groupPolicy: "allowlist" },
        ...{
          identity: { normalize: (id) => id.toLowerCase() },
          subject: { stableId: senderId },
          conversation: { kind, id: "c" },
        },
      });
      const replies: string[] = [];
      if (ingress.decision !== "pairing") return { decision: ingress.decision, replies };
      const pairing = createChannelPairingController({ core: sdk.runtime, channel: "chat", accountId });
      const { code } = await pairing.issueChallenge({
        ...{ senderId, senderIdLine: `You are ${senderId}`, meta: { name: "A. Stranger" } },
        sendPairingReply: async (text) => void replies.push(text),
      });
      return { decision: ingress.decision, replies, code };
    }) as Promise<any>;
  const waiting = async (scope = {}) => (await host.call("channels.pairing.list", scope)).requests;
  const settle = (method, { channel, accountId, requestId }, more = {}, options = {}) =>
    host.call(`channels.pairing.${method}`, { channel, accountId, requestId, ...more }, options);
  const admit = async (senderId, more = {}) => {
    await write(senderId);
    return settle("approve", (await waiting()).at(-1), more);
  };
  return { host, heard, write, waiting, settle, admit, inHost: (use) => enterHost(sdk, () => use(sdk.runtime)) };
};

describe("a stranger's request", () => {
  it("brings one reply and one hook call, however many messages arrive at once", async () => {
    const { host, heard, write } = await open();
    const visits = await Promise.all([write("Ann"), write("Ann"), write("Ann")]);
    await host.idle();
    const { code } = visits.find((visit) => visit.code);
    expect(code).toMatch(/^[A-HJ-NP-Z2-9]{8}$/);
    expect(visits.flatMap(({ replies }) => replies)).toEqual([
      expect.stringContaining(`chela pairing approve chat ${code}`),
    ]);
    expect(heard).toMatchObject([
      [
        { channel: "chat", accountId: "default", senderId: "Ann", code, metadata: { name: "A. Stranger" } },
        { channelId: "chat", accountId: "default", senderId: "Ann" },
      ],
    ]);
  });

  it("is ignored once three wait on its account, until one has expired", async () => {
    const { host, write, waiting, settle } = await open();
    const visits = await Promise.all(["a", "b", "c", "d", "e"].map((id) => write(id)));
    expect(visits.flatMap(({ replies }) => replies)).toHaveLength(3);
    expect((await write("d", { accountId: "work" })).replies).toHaveLength(1);
    const [first] = await waiting();

    await host.clock.advance(HOUR - 1);
    expect((await write(first.senderId)).replies).toEqual([]);
    await host.clock.advance(1);
    expect(await waiting()).toEqual([]);
    await expect(settle("approve", first)).rejects.toThrow(/waiting under that code/);
    expect((await write("e")).replies).toHaveLength(1);
  });

  it.each(["*", "accessGroup:staff", " "])("is refused under the id %j", async (id) => {
    const { write, waiting } = await open();
    await expect(write(id)).rejects.toMatchObject({ code: "pairing_sender_invalid" });
    expect(await waiting()).toEqual([]);
  });

  it("is listed in OpenClaw's shape, without its code", async () => {
    const { host, write } = await open();
    await write("Ann", { accountId: "work" });
    const account = (id) => ({
      channel: "chat",
      channelLabel: "Chat",
      accountId: id,
      accountLabel: id,
      notifySupported: false,
    });
    const [createdAt, expiresAt] = [0, HOUR].map((ms) => new Date(ms).toISOString());
    expect(await host.call("channels.pairing.list", {})).toEqual({
      accounts: [account("default"), account("work")],
      requests: [
        {
          ...account("work"),
          ...{ requestId: expect.any(String), senderId: "Ann", senderLabel: "nick", metadata: { name: "A. Stranger" } },
          ...{ createdAt, lastSeenAt: createdAt, expiresAt },
        },
      ],
      commandOwnerConfigured: false,
      limits: { pendingPerAccount: 3, ttlMs: HOUR },
    });
    expect((await host.call("channels.pairing.list", { accountId: "default" })).requests).toEqual([]);
  });

  it("may be made again after it is dismissed", async () => {
    const { write, waiting, settle } = await open();
    await write("Ann");
    expect(await settle("dismiss", (await waiting())[0])).toMatchObject({ senderId: "Ann" });
    expect(await write("Ann")).toMatchObject({ decision: "pairing", replies: [expect.any(String)] });
  });
});

describe("an approval", () => {
  it("admits that sender's direct messages to that account under the pairing policy, and outlasts a restart", async () => {
    const { host, write, admit, inHost } = await open();
    await admit("Ann");
    await host.restart();
    const visits = [
      ["ann"],
      ["bob"],
      ["ann", { accountId: "work" }],
      ["ann", { kind: "group" }],
      ["ann", { dmPolicy: "allowlist" }],
      ["ann", { dmPolicy: "open" }],
    ];
    const decisions = await Promise.all(visits.map(async ([id, how]: any) => (await write(id, how)).decision));
    expect(decisions).toEqual(["allow", "pairing", "pairing", "block", "block", "block"]);
    expect(inHost(() => readChannelAllowFromStoreSync("chat"))).toEqual(["ann"]);
    expect(await inHost(({ channel }) => channel.pairing.readAllowFromStore("chat"))).toEqual(["ann"]);
  });

  it("is given once when operators race, and loses no other sender's", async () => {
    const told: any[] = [];
    const { write, waiting, settle, inHost } = await open({ notifyApproval: async (notice) => void told.push(notice) });
    for (const id of ["a", "b"]) await write(id);
    const [a, b] = await waiting();
    const ends = await Promise.allSettled([a, a, b].map((one) => settle("approve", one, { notify: true })));
    expect(ends.filter(({ status }) => status === "fulfilled")).toHaveLength(2);
    expect(told.toSorted((one, other) => one.id.localeCompare(other.id))).toMatchObject([
      { id: "a", accountId: "default", meta: { name: "A. Stranger" }, cfg: {} },
      { id: "b" },
    ]);
    expect(inHost(() => readChannelAllowFromStoreSync("chat")).sort()).toEqual(["a", "b"]);
  });

  it("needs the request's own account", async () => {
    const { write, waiting, settle } = await open();
    await write("Ann");
    await expect(settle("approve", { ...(await waiting())[0], accountId: "work" })).rejects.toThrow(/waiting under/);
  });

  it("stands when the sender cannot be told", async () => {
    const { write, admit } = await open({ notifyApproval: () => Promise.reject(new Error("offline")) });
    expect(await admit("Ann", { notify: true })).toMatchObject({ senderId: "Ann", notification: "failed" });
    expect((await write("Ann")).decision).toBe("allow");
  });

  it.each([
    ["would store a wildcard", {}, "chat:*"],
    ["fails", { resolveApprovalStoreEntry: () => JSON.parse("{") }, "Ann"],
  ])("is refused if the channel's adapter %s", async (_what, adapter, id) => {
    const { write, waiting, admit } = await open(adapter);
    await expect(admit(id)).rejects.toThrow(/The channel "chat"/);
    expect([(await waiting()).length, (await write("bob")).decision]).toEqual([1, "pairing"]);
  });

  it.each([
    ["U1", ["u1"]],
    [null, []],
  ])("stores what the channel derives from the request: %j", async (entry, stored) => {
    const { admit, waiting, inHost } = await open({ resolveApprovalStoreEntry: () => entry });
    await admit("Ann");
    expect([inHost(() => readChannelAllowFromStoreSync("chat")), await waiting()]).toEqual([stored, []]);
  });

  it("ends when an operator or the channel revokes it", async () => {
    const { host, write, admit, inHost } = await open();
    for (const id of ["Ann", "Bob", "Cy"]) await admit(id);
    expect(await host.call("channels.pairing.revoke", { channel: "chat", senderId: "chat:ANN" })).toEqual({
      revoked: [{ channel: "chat", accountId: "default", entry: "ann" }],
    });
    const remove = (entry) =>
      inHost(({ channel }) => channel.pairing.removeAllowFromStoreEntry({ channel: "chat", entry }));
    expect([await remove("Bob"), await remove("Bob")]).toEqual(
      [true, false].map((changed) => ({ changed, allowFrom: ["cy"] })),
    );
    expect((await write("Ann")).decision).toBe("pairing");
  });

  it("makes the first owner only, and only for an admin who asks", async () => {
    const { host, write, waiting, settle, admit, inHost } = await open();
    await write("Ann");
    const [request] = await waiting();
    const owner = { bootstrapCommandOwner: true };
    await expect(settle("approve", request, owner, { scopes: ["operator.pairing"] })).rejects.toThrow(/operator.admin/);
    await expect(settle("approve", request, {}, { scopes: ["operator.write"] })).rejects.toThrow(/operator.pairing/);
    await expect(host.call("channels.pairing.list", {}, { scopes: ["operator.read"] })).rejects.toThrow(
      /operator.pairing/,
    );
    expect((await admit("Bob")).commandOwnerBootstrap).toBe("not-requested");
    expect((await settle("approve", request, owner)).commandOwnerBootstrap).toBe("configured");
    expect((await admit("Cy", owner)).commandOwnerBootstrap).toBe("already-configured");
    expect(inHost(({ config }) => config.current().commands)).toEqual({ ownerAllowFrom: ["chat:ann"] });
  });
});
