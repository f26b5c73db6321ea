import { describe, expect, it } from "vitest";
import {
  createAccountActionGate,
  createAccountListHelpers,
  mergeAccountConfig,
  normalizeAccountId,
  resolveAccountEntry,
  resolveAccountKey,
  resolveAccountWithDefaultFallback,
} from "../../../src/adapters/plugin-sdk/account-resolution.js";
import {
  authorizeConfigWrite,
  clearAccountFieldsFromConfigSection,
  createHybridChannelConfigAdapter,
  createScopedChannelConfigAdapter,
  createTopLevelChannelConfigAdapter,
  ensureOpenDmPolicyAllowFromWildcard,
  formatConfigWriteDeniedMessage,
  normalizeLegacyDmAliases,
  resolveChannelDmAccess,
} from "../../../src/adapters/plugin-sdk/channel-config-helpers.js";
import { enterHost } from "../../../src/adapters/plugin-sdk/lib/host.js";
import { fc } from "../../support/property.js";

const config = (chat): any => ({ channels: { chat } });
const helpers = createAccountListHelpers("chat", {
  implicitDefaultAccount: { channelKeys: ["token"], envVars: ["CHAT_TOKEN"] },
});
const adapterOf = (create, more = {}) =>
  create({
    sectionKey: "chat",
    listAccountIds: helpers.listAccountIds,
    defaultAccountId: helpers.resolveDefaultAccountId,
    resolveAccount: (cfg, id) => helpers.resolveAccountConfig(cfg, normalizeAccountId(id)),
    clearBaseFields: ["token"],
    resolveAllowFrom: (account) => account.allowFrom,
    formatAllowFrom: (entries) => entries.map(String),
    ...more,
  });

describe("listing accounts", () => {
  it.each([
    ["an empty section", {}, ["default"], "default"],
    ["named accounts", { accounts: { b: {}, a: {} } }, ["a", "b"], "a"],
    ["a credential at the root", { token: "t", accounts: { a: {} } }, ["a", "default"], "default"],
    ["a chosen default", { defaultAccount: "B", accounts: { a: {}, b: {} } }, ["a", "b"], "b"],
    ["a chosen default that is not there", { defaultAccount: "c", accounts: { a: {} } }, ["a"], "a"],
    ["accounts of the wrong type", { accounts: "a", defaultAccount: 1 }, ["default"], "default"],
  ])("reads %s", (_, section, ids, first) => {
    expect([helpers.listAccountIds(config(section)), helpers.resolveDefaultAccountId(config(section))]).toEqual([
      ids,
      first,
    ]);
  });

  it("looks for a default account's variable in its own host's environment", () => {
    const list = (env) => enterHost({ env } as any, () => helpers.listAccountIds(config({ accounts: { a: {} } })));
    expect([list({ CHAT_TOKEN: "t" }), list({})]).toEqual([["a", "default"], ["a"]]);
  });

  it("falls back to the default account only for a caller that names none", () => {
    const resolve = (accountId) =>
      resolveAccountWithDefaultFallback({
        accountId,
        normalizeAccountId,
        resolvePrimary: String,
        hasCredential: (id) => id === "work",
        resolveDefaultAccountId: () => "work",
      });
    expect([undefined, "default", "home"].map(resolve)).toEqual(["work", "default", "home"]);
  });
});

describe("an account's settings", () => {
  it("are its own over the root's, under a key in any case", () => {
    const cfg = config({ token: "root", nick: "bot", accounts: { Work: { token: "own" } } });
    expect(helpers.resolveAccountConfig(cfg, "work")).toEqual({ token: "own", nick: "bot" });
  });

  it("merge blocks, inherit empty lists and keep the root's senders, where asked to", () => {
    const merged = mergeAccountConfig<any>({
      channelConfig: { net: { a: 1 }, rooms: ["x"], allowFrom: ["ann"] },
      accountConfig: { net: { b: 2 }, rooms: [], allowFrom: ["*"] },
      nestedObjectKeys: ["net"],
      inheritEmptyKeys: { rooms: "array" },
      preserveRootAllowFrom: true,
    });
    expect(merged).toEqual({ net: { a: 1, b: 2 }, rooms: ["x"], allowFrom: ["ann"] });
  });

  it.each(["constructor", "__proto__", "prototype"])("are never read from or written to %s", (id) => {
    expect(resolveAccountEntry({}, id)).toBeUndefined();
    expect(createAccountActionGate<any>({ accountActions: {} })(id, false)).toBe(false);
    expect(() => resolveAccountKey({}, id, undefined, undefined, { allowMissing: true })).toThrow(
      expect.objectContaining({ code: "account_id_reserved" }),
    );
  });
});

describe("config adapters", () => {
  const [scoped, hybrid, topLevel] = [
    createScopedChannelConfigAdapter,
    createHybridChannelConfigAdapter,
    createTopLevelChannelConfigAdapter,
  ].map((create) => adapterOf(create));
  const both = config({ token: "t", accounts: { Work: { token: "w" } } });

  it("switch the default account off where each layout keeps it", () => {
    const off = (adapter) =>
      adapter.setAccountEnabled({ cfg: both, accountId: "default", enabled: false }).channels.chat;
    expect(off(scoped)).toEqual({ token: "t", accounts: { Work: { token: "w" }, default: { enabled: false } } });
    expect([off(hybrid).enabled, off(topLevel).enabled]).toEqual([false, false]);
  });

  it("edit the entry that is read, however its key is cased", () => {
    expect(scoped.setAccountEnabled({ cfg: both, accountId: "work", enabled: false }).channels.chat.accounts).toEqual({
      Work: { token: "w", enabled: false },
    });
    expect(scoped.deleteAccount({ cfg: both, accountId: "work" })).toEqual(config({ token: "t" }));
  });

  it("delete the default account's fields, and the section only with its last account", () => {
    const remove = (adapter, cfg) => adapter.deleteAccount({ cfg, accountId: "default" });
    expect(remove(scoped, both)).toEqual(config({ accounts: { Work: { token: "w" } } }));
    expect(remove(scoped, config({ token: "t", nick: "n" }))).toEqual({});
    const keeping = adapterOf(createHybridChannelConfigAdapter, { preserveSectionOnDefaultDelete: true });
    expect(remove(keeping, config({ token: "t", nick: "n" }))).toEqual(config({ nick: "n" }));
  });

  it("refuse a deletion that would bring a hidden account into use", () => {
    const adapter = adapterOf(createScopedChannelConfigAdapter, {
      accountKeyPolicy: { canonicalAliasesRequireOwnField: "token" },
    });
    const cfg = config({ accounts: { "a-b": {}, "a b": { token: "t" } } });
    expect(() => adapter.deleteAccount({ cfg, accountId: "a-b" })).toThrow(
      expect.objectContaining({ code: "account_id_ambiguous" }),
    );
  });

  it("change neither the config that they are given nor another named account", () => {
    const id = fc.constantFrom("a", "b", "c");
    fc.assert(
      fc.property(fc.dictionary(id, fc.record({ token: fc.string() })), id, id, (accounts, accountId, other) => {
        fc.pre(accountId !== other);
        const cfg = config({ nick: "n", accounts });
        const before = JSON.stringify(cfg);
        for (const next of [
          scoped.deleteAccount({ cfg, accountId }),
          hybrid.setAccountEnabled({ cfg, accountId, enabled: false }),
        ]) {
          expect(scoped.resolveAccount(next, other)).toEqual(scoped.resolveAccount(cfg, other));
        }
        expect(JSON.stringify(cfg)).toBe(before);
      }),
    );
  });

  it("read the allow-list without resolving secrets, where the channel can", () => {
    const adapter = adapterOf(createScopedChannelConfigAdapter, {
      resolveAccount: () => expect.unreachable(),
      resolveAccessorAccount: () => ({ allowFrom: [7] }),
    });
    expect(adapter.resolveAllowFrom({ cfg: {} })).toEqual(["7"]);
  });

  it("clear a signed-out account's fields, and keep a config that has none", () => {
    const clear = (cfg, accountId) =>
      clearAccountFieldsFromConfigSection({ cfg, sectionKey: "chat", accountId, fields: ["token"] });
    expect(clear(config({ token: "t", accounts: { default: { token: "u" } } }), "default")).toEqual({
      nextConfig: {},
      changed: true,
      cleared: true,
    });
    expect(clear(both, "home").nextConfig).toBe(both);
  });
});

describe("direct-message fields", () => {
  const parent = { dmPolicy: "open", allowFrom: ["*"] };

  it("prefer the account's, in either spelling, and do not widen a misspelt policy", () => {
    expect(resolveChannelDmAccess({ account: { dm: { policy: "allowlist", allowFrom: ["ann"] } }, parent })).toEqual({
      dmPolicy: "allowlist",
      allowFrom: ["ann"],
    });
    expect(resolveChannelDmAccess({ account: { dmPolicy: "alowlist" }, parent }).dmPolicy).toBeUndefined();
  });

  it("move to the top level, unless the spellings disagree", () => {
    const changes = [];
    const { entry } = normalizeLegacyDmAliases({
      entry: { allowFrom: ["bob"], dm: { policy: "pairing", allowFrom: ["ann"] } },
      pathPrefix: "chat",
      changes,
    });
    expect(entry).toEqual({ dmPolicy: "pairing", allowFrom: ["bob"], dm: { allowFrom: ["ann"] } });
    expect(changes).toEqual(["- chat.dm.policy: is now chat.dmPolicy"]);
  });

  it.each([
    ["open", ["ann", "*"]],
    ["pairing", ["ann"]],
  ])("gain a wildcard only when open: %s", (dmPolicy, allowFrom) => {
    const entry = { dmPolicy, allowFrom: ["ann"] };
    ensureOpenDmPolicyAllowFromWildcard({ entry, mode: "topOnly", pathPrefix: "chat" });
    expect(entry.allowFrom).toEqual(allowFrom);
  });
});

it("refuses config writes from and to a channel that has them off, and names the key", () => {
  const cfg = config({ configWrites: false, accounts: { ops: { configWrites: true } } });
  const result: any = authorizeConfigWrite({ cfg, origin: { channelId: "chat" } });
  expect(formatConfigWriteDeniedMessage({ result })).toContain("channels.chat.configWrites");
  const origin = { channelId: "chat", accountId: "ops" };
  expect(authorizeConfigWrite({ cfg, origin })).toEqual({ allowed: true });
  expect(
    authorizeConfigWrite({ cfg, origin, target: { kind: "channel", scope: { channelId: "chat" } } }),
  ).toMatchObject({ reason: "target-disabled" });
});
