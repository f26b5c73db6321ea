import { expect, it } from "vitest";
import { createChannelPluginBase, createChatChannelPlugin } from "../../../src/adapters/plugin-sdk/channel-core.js";
import { getChatChannelMeta } from "../../../src/adapters/plugin-sdk/channel-plugin-common.js";
import {
  getSessionEntry,
  resolveChannelContextVisibilityMode,
  resolveNativeCommandsEnabled,
  updateConfig,
  upsertSessionEntry,
} from "../../../src/adapters/plugin-sdk/config-runtime.js";
import { inspectReadOnlyChannelAccount } from "../../../src/adapters/plugin-sdk/directory-runtime.js";
import { enterHost, findHost } from "../../../src/adapters/plugin-sdk/lib/host.js";
import {
  createRuntimeConfigReader,
  getRuntimeConfig,
  getRuntimeConfigSnapshot,
} from "../../../src/adapters/plugin-sdk/runtime-config-snapshot.js";
import { entry, testHost } from "../../support/kit.js";

const plugin = createChatChannelPlugin({
  base: createChannelPluginBase({
    id: "pager",
    commands: { nativeCommandsAutoEnabled: true },
    config: {
      listAccountIds: () => ["default"],
      resolveAccount: () => ({}),
      inspectAccount: (_, accountId) => ({ accountId }),
    },
  }),
});

/** Runs `use` as the channel's own code would run. */
const asPlugin = async (use) => {
  let host: any;
  const register = (api) => {
    host = findHost();
    api.registerChannel({ plugin });
  };
  await testHost(entry(register, "pager"), { config: { old: 1 } });
  await enterHost(host, use);
};

it("registers a composed channel that has no meta, and reads from it", () =>
  asPlugin(async () => {
    expect([getChatChannelMeta("pager")?.id, getChatChannelMeta("other")]).toEqual(["pager", undefined]);
    expect(await inspectReadOnlyChannelAccount({ channelId: "pager", cfg: {}, accountId: "a" })).toEqual({
      accountId: "a",
    });
    expect(await inspectReadOnlyChannelAccount({ channelId: "other", cfg: {} })).toBeNull();
    const settings = [{}, { globalSetting: false }, { globalSetting: false, providerSetting: "auto" as const }];
    expect(settings.map((one) => resolveNativeCommandsEnabled({ providerId: "pager", ...one }))).toEqual([
      true,
      false,
      true,
    ]);
  }));

it("loses neither of two config updates, and a reader of the host's config follows them", () =>
  asPlugin(async () => {
    const own = { mine: true };
    const [live, fixed] = [getRuntimeConfig(), own].map(createRuntimeConfigReader);
    await Promise.all([
      updateConfig(async ({ old, ...rest }) => ({ ...rest, a: old })),
      updateConfig((config) => ({ ...config, b: 2 })),
    ]);
    expect(live()).toMatchObject({ a: 1, b: 2 });
    expect(live()).not.toHaveProperty("old");
    expect(fixed()).toBe(own);
    await expect(updateConfig(() => undefined as any)).rejects.toThrow("must return the next config");
  }));

it("reads and writes the host's sessions", () =>
  asPlugin(async () => {
    const sessionKey = "agent:main:pager:group:ops";
    await upsertSessionEntry({ sessionKey, entry: { label: "Ops" } });
    expect(getSessionEntry({ sessionKey })).toMatchObject({ label: "Ops" });
  }));

it("has no config snapshot outside a host", () => {
  expect(getRuntimeConfigSnapshot()).toBeNull();
});

it("takes the nearest setting of whose messages the model may see", () => {
  const cfg = {
    channels: {
      defaults: { contextVisibility: "allowlist" },
      pager: { accounts: { a: { contextVisibility: "allowlist_quote" } } },
    },
  };
  expect(
    ["a", "b"].map((accountId) => resolveChannelContextVisibilityMode({ cfg, channel: "pager", accountId })),
  ).toEqual(["allowlist_quote", "allowlist"]);
});
