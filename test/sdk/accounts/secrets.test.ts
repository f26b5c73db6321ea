import { describe, expect, it } from "vitest";
import {
  collectNestedChannelFieldAssignments,
  createSimpleChannelSecretContract,
  getChannelSurface,
} from "../../../src/adapters/plugin-sdk/channel-secret-basic-runtime.js";
import {
  resolveConfiguredSecretInputWithFallback,
  resolveRequiredConfiguredSecretRefInputString,
} from "../../../src/adapters/plugin-sdk/secret-input-runtime.js";

const ref = (id, source = "env") => ({ source, provider: "default", id });
const newContext = (): any => ({ warnings: [], warningKeys: new Set(), assignments: [] });

describe("collecting a channel's secrets", () => {
  const contract = createSimpleChannelSecretContract({
    channelKey: "chat",
    label: "Chat",
    accountFields: ["token"],
    channelFields: ["token"],
    mode: "account-inheritance",
  });
  const collect = (chat) => {
    const context = newContext();
    contract.collectRuntimeConfigAssignments({ config: { channels: { chat } }, context });
    return context;
  };

  it("gives each reference to the accounts that use it, and puts its value in place", () => {
    const chat = {
      token: ref("ROOT"),
      accounts: { heir: {}, "own.one": { token: ref("OWN") }, plain: { token: "t" } },
    };
    const { assignments } = collect(chat);
    expect(assignments.map(({ path, ownerId }) => [path, ownerId])).toEqual([
      ["channels.chat.token", "chat:heir"],
      ['channels.chat.accounts["own.one"].token', "chat:own-one"],
    ]);
    for (const { apply, ref } of assignments) apply(`value of ${ref.id}`);
    expect([chat.token, chat.accounts["own.one"].token]).toEqual(["value of ROOT", "value of OWN"]);
  });

  it("warns of a reference that no enabled account uses, and does not read it", () => {
    const { assignments, warnings } = collect({
      token: ref("ROOT"),
      accounts: { off: { enabled: false, token: ref("OFF") } },
    });
    expect([assignments, warnings.map(({ path }) => path)]).toEqual([
      [],
      ["channels.chat.token", "channels.chat.accounts.off.token"],
    ]);
  });

  it("finds a field in a block", () => {
    const context = newContext();
    const found: any = getChannelSurface({ channels: { chat: { login: { password: ref("A") } } } }, "chat");
    collectNestedChannelFieldAssignments({
      ...found,
      channelKey: "chat",
      nestedKey: "login",
      field: "password",
      context,
      topLevelActive: true,
      accountActive: () => true,
    });
    expect(context.assignments).toMatchObject([{ path: "channels.chat.login.password", ownerId: "chat:default" }]);
  });

  it("lists where secrets may be", () => {
    expect(contract.secretTargetRegistryEntries.map(({ pathPattern }) => pathPattern)).toEqual([
      "channels.chat.accounts.*.token",
      "channels.chat.token",
    ]);
  });
});

describe("reading a configured secret", () => {
  const field = (value, config = {}) => ({
    config,
    env: { KEY: "from-env" },
    value,
    path: "chat.token",
    readFallback: () => "other",
  });

  it.each([
    ["plain", "plain", "config"],
    [ref("KEY"), "from-env", "secretRef"],
    ["", "other", "fallback"],
  ])("reads %j", async (given, value, source) => {
    expect(await resolveConfiguredSecretInputWithFallback(field(given))).toMatchObject({ value, source });
  });

  it.each([
    ["an unset variable", field(ref("NONE"))],
    [
      "a variable that the provider does not allow",
      field(ref("KEY"), { secrets: { providers: { default: { source: "env", allowlist: [] } } } }),
    ],
    ["a file that the host has not read", field(ref("/key", "file"))],
  ])("has no value and no fall-back for %s", async (_, given) => {
    expect(await resolveConfiguredSecretInputWithFallback(given)).toEqual({
      secretRefConfigured: true,
      unresolvedRefReason: expect.stringContaining("chat.token"),
    });
    await expect(resolveRequiredConfiguredSecretRefInputString(given)).rejects.toMatchObject({
      code: "secret_unresolved",
    });
  });
});
