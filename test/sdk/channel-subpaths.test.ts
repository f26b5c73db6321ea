import { describe, expect, it, vi } from "vitest";
import {
  buildDmGroupAccountAllowlistAdapter,
  buildLegacyDmAccountAllowlistAdapter,
  createFlatAllowlistOverrideResolver,
} from "../../src/adapters/plugin-sdk/allowlist-config-edit.js";
import { resolveStoredModelOverride } from "../../src/adapters/plugin-sdk/command-auth-native.js";
import { resolveEnvHttpProxyAgentOptions, responseWithRelease } from "../../src/adapters/plugin-sdk/fetch-runtime.js";
import { mergeNativeCommandSpecs } from "../../src/adapters/plugin-sdk/native-command-registry.js";
import { mergePairLoopGuardConfig } from "../../src/adapters/plugin-sdk/pair-loop-guard-runtime.js";
import {
  createProviderOperationDeadline,
  resolveProviderOperationTimeoutMs,
} from "../../src/adapters/plugin-sdk/provider-http.js";
import {
  defineChannelAliasMigration,
  defineKeyMoveMigration,
  stripRetiredChannelKeys,
} from "../../src/adapters/plugin-sdk/runtime-doctor-migrations.js";
import { plugin } from "../loader/support.js";

describe("config migrations", () => {
  const migrate = (spec, c) =>
    defineChannelAliasMigration({
      channelId: "c",
      streaming: { defaultMode: "partial" },
      ...spec,
    }).normalizeChannelConfig({ cfg: { channels: { c } } }).config.channels.c;

  it("nests flat streaming keys, and lifts the private-chat keys", () => {
    const older = {
      streamMode: "block",
      chunkMode: "newline",
      blockStreaming: true,
      dm: { policy: "open", enabled: true },
    };
    expect(migrate({ dm: { root: true } }, older)).toEqual({
      dm: { enabled: true },
      dmPolicy: "open",
      streaming: { mode: "block", chunkMode: "newline", block: { enabled: true } },
    });
  });

  it("keeps what an account inherited once it has streaming settings of its own", () => {
    const { accounts } = migrate(
      { accountStreamingReplacesRoot: true },
      { streaming: false, accounts: { a: { chunkMode: "length" }, b: {} } },
    );
    expect(accounts).toEqual({ a: { streaming: { mode: "off", chunkMode: "length" } }, b: {} });
  });

  it("gives back the same config when there is nothing to move", () => {
    const section = { streaming: { mode: "off" }, accounts: { a: {} } };
    expect(migrate({ dm: { root: true, accounts: true } }, section)).toBe(section);
  });

  it("renames a key in every group, and lets the newer one win", () => {
    const move = defineKeyMoveMigration({ scope: ["groups", "*"], from: ["allow"], to: ["enabled"] });
    const entry = { groups: { g: { allow: true }, h: { allow: true, enabled: false } } };
    expect(move.normalize({ entry, pathPrefix: "p", changes: [] }).entry).toEqual({
      groups: { g: { enabled: true }, h: { enabled: false } },
    });
  });

  it.each([
    ["root-and-accounts", { x: { k: 2 }, accounts: { k: {} } }],
    ["recursive", { x: {}, accounts: { k: {} } }],
  ] as const)("strips retired keys in the scope %s, but no account of that name", (scope, left) => {
    const cfg = { channels: { c: { k: 1, x: { k: 2 }, accounts: { k: { k: 3 } } } } };
    expect(stripRetiredChannelKeys({ cfg, channelId: "c", keys: new Set(["k"]), scope }).config.channels.c).toEqual(
      left,
    );
  });
});

describe("allow-list adapters", () => {
  const lists = {
    channelId: "c",
    resolveAccount: ({ cfg }) => cfg.channels.c,
    normalize: ({ values }) => values.map((value) => value.toLowerCase()),
    resolveDmAllowFrom: (account) => account.allowFrom,
  };
  const edited = (adapter, c, edit) => {
    const parsedConfig = { channels: { c: structuredClone(c) } };
    const result = adapter.applyConfigEdit({ cfg: { channels: { c } }, parsedConfig, scope: "dm", ...edit });
    return { ...result, section: parsedConfig.channels.c };
  };

  it.each([
    [
      { action: "add", entry: " B " },
      { changed: true, section: { allowFrom: ["A", "B"] } },
    ],
    [
      { action: "add", entry: "a" },
      { changed: false, section: { allowFrom: ["A"] } },
    ],
    [{ action: "add", entry: " " }, { kind: "invalid-entry" }],
    [
      { action: "remove", entry: "a", accountId: "w" },
      { section: { allowFrom: ["A"], accounts: { w: { allowFrom: [] } } } },
    ],
  ])("applies %j", (edit, outcome) => {
    expect(edited(buildDmGroupAccountAllowlistAdapter(lists), { allowFrom: ["A"] }, edit)).toMatchObject(outcome);
  });

  it("moves an older list to its new place", () => {
    const { section } = edited(
      buildLegacyDmAccountAllowlistAdapter(lists),
      { dm: { allowFrom: ["A"] } },
      { action: "add", entry: "b" },
    );
    expect(section).toEqual({ dm: {}, allowFrom: ["A", "b"] });
  });

  it("lists only the groups that have entries", () => {
    const overrides = createFlatAllowlistOverrideResolver({
      resolveRecord: (groups: Record<string, number[]>) => groups,
      label: (key) => key,
      resolveEntries: (entries) => entries,
    });
    expect(overrides({ a: [1], b: [] })).toEqual([{ label: "a", entries: ["1"] }]);
  });
});

it.each([
  ["read", "hello", (response: Response) => response.text()],
  ["cancelled", "hello", (response: Response) => response.body.cancel()],
  ["absent", null, async () => {}],
  [
    "broken",
    new ReadableStream({ pull: (stream) => stream.error(new Error("reset")) }),
    (response: Response) => expect(response.text()).rejects.toThrow("reset"),
  ],
])("releases a response once when its body is %s", async (_, body, use) => {
  const release = vi.fn();
  const response = responseWithRelease(new Response(body, { status: 201, headers: { a: "b" } }), release);
  await use(response);
  expect([response.status, response.headers.get("a"), release.mock.calls.length]).toEqual([201, "b", 1]);
});

it("takes a thread's model from its parent session", () => {
  const sessionStore = { "agent:main:c:group:g": { modelOverride: "a/b" } };
  expect(
    resolveStoredModelOverride({ sessionKey: "agent:main:c:group:g:thread:1", sessionStore, defaultProvider: "d" }),
  ).toEqual({ provider: "a", model: "b", source: "parent" });
});

it("merges loop guards without letting an unset key win", () => {
  expect(mergePairLoopGuardConfig({ enabled: true }, undefined, { enabled: undefined, windowSeconds: 2 })).toEqual({
    enabled: true,
    windowSeconds: 2,
  });
  expect(mergePairLoopGuardConfig({})).toBeUndefined();
});

it("gives a request no more time than its operation has left", () => {
  const deadline = createProviderOperationDeadline({ label: "upload", timeoutMs: 5000 });
  expect(resolveProviderOperationTimeoutMs({ deadline, defaultTimeoutMs: 60_000 })).toBeLessThanOrEqual(5000);
  expect(() =>
    resolveProviderOperationTimeoutMs({ deadline: { ...deadline, deadlineAtMs: 1 }, defaultTimeoutMs: 1 }),
  ).toThrow("upload timed out");
});

it("believes a forwarded address only from a trusted proxy", async () => {
  const space = plugin({
    "index.ts": `
      import { resolveClientIp } from "openclaw/plugin-sdk/core";
      const request = { remoteAddr: "10.0.0.1", forwardedFor: "192.0.2.7" };
      export const seen = [resolveClientIp(request), resolveClientIp({ ...request, trustedProxies: ["10.0.0.0/8"] })];`,
  });
  expect((await space.load()).seen).toEqual(["10.0.0.1", "192.0.2.7"]);
});

it.each([
  [{}, undefined],
  [{ ALL_PROXY: "http://a" }, { httpProxy: "http://a", httpsProxy: "http://a" }],
  [{ https_proxy: "http://a" }, { httpsProxy: "http://a" }],
])("reads the proxies of %j", (env, options) => {
  expect(resolveEnvHttpProxyAgentOptions(env)).toEqual(options);
});

it("keeps the first native command of a name, and reports the other", () => {
  const onCollision = vi.fn();
  const merged = mergeNativeCommandSpecs({
    primary: [{ name: "help" }],
    secondary: [{ name: "Help" }, { name: "x" }],
    onCollision,
  });
  expect([merged, onCollision.mock.calls]).toEqual([[{ name: "help" }, { name: "x" }], [["help"]]]);
});
