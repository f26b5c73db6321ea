import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { z } from "zod";
import * as settings from "../../src/adapters/plugin-sdk/lib/config-schema/settings.js";
import { plugin } from "../loader/support.js";

const root = () => plugin({ "index.ts": 'export * from "openclaw/plugin-sdk";' }).load();

it("loads each late export from the file that gives it its type", () => {
  const source = readFileSync("src/adapters/plugin-sdk/lib/root/channel-helpers.ts", "utf8");
  const paths = [...source.matchAll(/import\(\s*"(.+?)"\s*\)\s*>\(\s*"(.+?)"/g)];
  expect(paths).toHaveLength(source.split("export const").length - 1);
  for (const [, typed, loaded] of paths) expect(loaded).toBe(typed);
});

it("calls a late helper at once, for the plugin's own host", async () => {
  const space = plugin({ "index.ts": 'export { createAccountListHelpers } from "openclaw/plugin-sdk";' });
  space.host.env.CHAT_TOKEN = "t";
  const helpers = (await space.load()).createAccountListHelpers("chat", {
    implicitDefaultAccount: { envVars: ["CHAT_TOKEN"] },
  });
  expect(helpers.listAccountIds({ channels: { chat: { accounts: { a: {} } } } })).toEqual(["a", "default"]);
});

it("has late schemas that a plugin's zod takes for its own", async () => {
  const section = (sdk) =>
    z.strictObject({
      ...sdk.ReplyRuntimeConfigSchemaShape,
      dmPolicy: sdk.DmPolicySchema.optional().default("pairing"),
      markdown: sdk.MarkdownConfigSchema,
      tools: z.record(z.string(), sdk.ToolPolicySchema).optional(),
      dm: sdk.DmConfigSchema.extend({ token: sdk.SecretInputSchema }).optional(),
      coalesce: sdk.BlockStreamingCoalesceSchema,
    });
  const sdk = await root();
  const [late, direct] = [section(sdk), section(settings)];
  expect(sdk.buildChannelConfigSchema(late).schema).toEqual(sdk.buildChannelConfigSchema(direct).schema);
  expect(late.parse({ coalesce: {} })).toEqual({ dmPolicy: "pairing", coalesce: {} });
  const wrong = {
    coalesce: { idleMs: -1 },
    markdown: { tables: "round" },
    tools: { a: { allow: ["x"], alsoAllow: ["y"] } },
  };
  expect(late.safeParse(wrong).error?.issues.map(({ path }) => path[0])).toEqual(["markdown", "tools", "coalesce"]);
  expect(sdk.GroupPolicySchema).toBeInstanceOf(z.ZodEnum);
});
