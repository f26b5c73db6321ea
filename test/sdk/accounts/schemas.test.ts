import { describe, expect, it } from "vitest";
import { z } from "zod";
import {
  buildChannelAccountSchemaParts,
  buildChannelConfigSchema,
  buildGroupEntrySchema,
  buildMultiAccountChannelSchema,
  ExecutableTokenSchema,
  ReplyRuntimeConfigSchemaShape,
  refineChannelDmPolicy,
  ToolPolicySchema,
  TtsConfigSchema,
} from "../../../src/adapters/plugin-sdk/channel-config-schema.js";
import { createChannelConfigUiHints } from "../../../src/adapters/plugin-sdk/channel-core.js";
import { mapPluginConfigIssues } from "../../../src/adapters/plugin-sdk/extension-shared.js";
import { buildOptionalSecretInputSchema } from "../../../src/adapters/plugin-sdk/secret-input.js";

describe("a channel's schema, built from the common parts", () => {
  const { accountShape, rootPolicyShape } = buildChannelAccountSchemaParts({ omit: ["dms"] });
  const account = z.strictObject({
    ...accountShape,
    token: buildOptionalSecretInputSchema(),
    rooms: z.record(z.string(), buildGroupEntrySchema({ topic: z.string().optional() })).optional(),
  });
  const section = buildMultiAccountChannelSchema(account.extend(rootPolicyShape), {
    accountSchema: account,
  }).superRefine((value, ctx) => {
    for (const accountId of [undefined, ...Object.keys(value.accounts ?? {})])
      refineChannelDmPolicy({ channelId: "chat", value, accountId, ctx });
  });
  const { schema, runtime }: any = buildChannelConfigSchema(section);

  it("has policy defaults at the root alone, so that accounts inherit them", () => {
    expect(runtime.safeParse({ accounts: { a: {} } }).data).toEqual({
      dmPolicy: "pairing",
      groupPolicy: "allowlist",
      accounts: { a: {} },
    });
  });

  it("is published as JSON Schema", () => {
    expect(schema.properties.accounts.additionalProperties.properties.dmPolicy.enum).toContain("pairing");
    expect(schema.properties).not.toHaveProperty("dms");
  });

  it.each([
    [{ dmPolicy: "open", allowFrom: ["ann"] }, "allowFrom"],
    [{ dmPolicy: "open", allowFrom: ["*"], accounts: { a: { allowFrom: ["ann"] } } }, "accounts.a.allowFrom"],
    [{ dmPolicy: "allowlist", allowFrom: [" "] }, "allowFrom"],
    [{ token: { source: "env", provider: "default", id: "lower" } }, "token.id"],
    [{ token: { source: "exec", provider: "vault", id: "a/../b" } }, "token.id"],
    [{ rooms: { ops: { requireMention: "yes" } } }, "rooms.ops.requireMention"],
    [{ textChunkLimit: 0 }, "textChunkLimit"],
  ])("refuses %j at %s", (value, path) => {
    expect(runtime.safeParse(value).issues.map((issue) => issue.path.join("."))).toEqual([path]);
  });
});

it("can be turned into JSON Schema by a plugin's zod 4.4, whose context has fewer lists", () => {
  const account = z.object({ ...ReplyRuntimeConfigSchemaShape, room: buildGroupEntrySchema(), tts: TtsConfigSchema });
  const { deferred, intersections, ...older } = z.core.initializeContext({ processors: {} });
  const described: any = z.core.processSchema(buildMultiAccountChannelSchema(account), older as any);
  expect(described.properties).toHaveProperty("dms");
});

it("takes both spellings of the streaming settings", () => {
  const value = { blockStreaming: true, streaming: { block: { enabled: true } } };
  expect(z.strictObject(ReplyRuntimeConfigSchemaShape).parse(value)).toEqual(value);
});

it("refuses a tool policy with two allow-lists, and a program with arguments", () => {
  expect(
    [{ allow: ["a"], alsoAllow: ["b"] }, { allow: ["a"] }].map((one) => ToolPolicySchema.safeParse(one).success),
  ).toEqual([false, true]);
  expect(
    ["cli --flag", "cli;other", "-cli", "/opt/my cli"].map((one) => ExecutableTokenSchema.safeParse(one).success),
  ).toEqual([false, false, false, true]);
});

it("names an unknown key in a config issue", () => {
  const { error }: any = z.strictObject({}).safeParse({ tokn: "secret" });
  expect(mapPluginConfigIssues(error.issues)).toEqual([{ path: [], message: 'has no setting "tokn"' }]);
});

it("gives form hints for the settings that are asked for", () => {
  expect(
    createChannelConfigUiHints({ channelLabel: "Chat", configWrites: true, streaming: { mode: "Help." } }),
  ).toEqual({
    configWrites: { label: "Chat: config writes", help: expect.any(String) },
    "streaming.mode": { label: "Chat: streaming mode", help: "Help." },
  });
});
