import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import {
  getRuntimeConfig,
  resolveLivePluginConfigObject,
  writeConfigFile,
} from "../../src/adapters/plugin-sdk/config-runtime.js";
import { resolveGatewayPort, resolveGlobalDedupeCache } from "../../src/adapters/plugin-sdk/core.js";
import { enterHost } from "../../src/adapters/plugin-sdk/lib/host.js";
import { createPluginRuntimeStore } from "../../src/adapters/plugin-sdk/runtime-store.js";
import { resolveOAuthDir, resolveRequiredHomeDir, resolveStateDir } from "../../src/adapters/plugin-sdk/state-paths.js";

const makeHost = (parts = {}): any => ({ pluginId: "notes", env: {}, stores: new Map(), ...parts });

describe.each([
  ["a private store", "not ready"],
  ["a store named by plugin", { pluginId: "notes", errorMessage: "not ready" }],
  ["a store named by key", { key: "shared", errorMessage: "not ready" }],
])("%s", (_, options) => {
  const store = createPluginRuntimeStore(options);

  it("keeps each host's runtime from the other, and from code outside both", async () => {
    const [first, second] = [makeHost(), makeHost()];
    const setThenGet = async (runtime) => {
      store.setRuntime(runtime);
      await Promise.resolve();
      return store.getRuntime();
    };
    expect(await Promise.all([enterHost(first, () => setThenGet(1)), enterHost(second, () => setThenGet(2))])).toEqual([
      1, 2,
    ]);
    expect(store.tryGetRuntime()).toBeNull();
    enterHost(first, store.clearRuntime);
    expect([first, second].map((host) => enterHost(host, store.tryGetRuntime))).toEqual([null, 2]);
  });

  it("is a plain slot outside any host, which no host sees", () => {
    store.setRuntime(0);
    expect(store.getRuntime()).toBe(0);
    expect(() => enterHost(makeHost(), store.getRuntime)).toThrow("not ready");
    store.clearRuntime();
    expect(store.getRuntime).toThrow("not ready");
  });
});

it("shares a runtime between stores of one name, and not between private ones", () => {
  enterHost(makeHost(), () => {
    const named = (pluginId) => createPluginRuntimeStore({ pluginId, errorMessage: "" });
    named("a").setRuntime("runtime");
    createPluginRuntimeStore("a").setRuntime("private");
    expect([named(" a "), named("b"), createPluginRuntimeStore("a")].map((store) => store.tryGetRuntime())).toEqual([
      "runtime",
      null,
      null,
    ]);
    expect(() => named(" ")).toThrow("blank pluginId");
  });
});

it("keeps a global cache for each host, shared by its plugins", () => {
  const host = makeHost();
  const check = () => resolveGlobalDedupeCache(Symbol.for("seen"), { ttlMs: 0, maxSize: 9 }).check("m1");
  expect([host, { ...host, pluginId: "other" }, makeHost()].map((each) => enterHost(each, check))).toEqual([
    false,
    true,
    false,
  ]);
});

it("takes paths and the port from the caller's host", () => {
  const env = { HOME: "/home/ada", OPENCLAW_HOME: "~/bot", OPENCLAW_GATEWAY_PORT: "[::1]:4000" };
  enterHost(makeHost({ env, runtime: { state: { resolveStateDir: () => "/state" } } }), () => {
    expect([resolveStateDir(), resolveOAuthDir(), resolveRequiredHomeDir()]).toEqual([
      "/state",
      join("/state", "credentials"),
      resolve("/home/ada/bot"),
    ]);
    expect(resolveOAuthDir({ HOME: "/h$&", OPENCLAW_OAUTH_DIR: "~/keys" })).toBe(resolve("/h$&/keys"));
    expect(resolveGatewayPort({ gateway: { port: 5000 } })).toBe(4000);
  });
  expect(resolveGatewayPort({ gateway: { port: 5000 } }, { OPENCLAW_GATEWAY_PORT: "70000" })).toBe(5000);
  expect(resolveGatewayPort({}, {})).toBe(18789);
});

it("reads and writes the config of the caller's host", async () => {
  let current = {};
  const config = {
    current: () => current,
    replaceConfigFile: async ({ nextConfig }) => {
      current = nextConfig;
    },
  };
  await enterHost(makeHost({ runtime: { config } }), async () => {
    expect(resolveLivePluginConfigObject(getRuntimeConfig, "notes", { old: true })).toBeUndefined();
    await writeConfigFile({ plugins: { entries: { notes: { config: { limit: 2 } } } } });
    expect(resolveLivePluginConfigObject(getRuntimeConfig, "notes")).toEqual({ limit: 2 });
  });
  expect(resolveLivePluginConfigObject(undefined, "notes", { old: true })).toEqual({ old: true });
});

it.each([
  ["resolveStateDir", resolveStateDir],
  ["getRuntimeConfig", getRuntimeConfig],
])("says that %s needs a host", (name, call) => {
  expect(() => call()).toThrow(
    expect.objectContaining({ code: "sdk_no_host", message: expect.stringContaining(name) }),
  );
});
