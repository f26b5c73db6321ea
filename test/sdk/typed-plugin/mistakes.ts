/** Compiled and never run: each marked line must be an error. */
import { readStringParam, stringEnum } from "openclaw/plugin-sdk/core";
import {
  buildPluginConfigSchema,
  definePluginEntry,
  type OpenClawPluginApi,
  type PluginNextTurnInjection,
} from "openclaw/plugin-sdk/plugin-entry";
import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";
import { Type } from "typebox";
import { identity } from "./plugin.js";

// @ts-expect-error: no register
definePluginEntry(identity);
// @ts-expect-error: not a zod schema
buildPluginConfigSchema({ type: "object" });
// @ts-expect-error: may be absent
readStringParam({}, "query").toLowerCase();
// @ts-expect-error: no session
export const injection: PluginNextTurnInjection = { text: "Hello" };

export const register = (api: OpenClawPluginApi): void => {
  // @ts-expect-error: no such hook
  api.on("before_tool", () => {});
  // @ts-expect-error: block is a boolean
  api.on("before_tool_call", () => ({ block: "yes" }));
  // @ts-expect-error: no auth
  api.registerHttpRoute({ path: "/notes", handler: () => true });
};

const quote = { name: "quote", description: "Quotes", parameters: Type.Object({ side: stringEnum(["bid", "ask"]) }) };

defineToolPlugin({
  ...identity,
  configSchema: Type.Object({ retries: Type.Number() }),
  tools: (tool) => [
    // @ts-expect-error: no such parameter
    tool({ ...quote, execute: (params) => params.symbol }),
    // @ts-expect-error: not one of the strings
    tool({ ...quote, execute: (params) => params.side === "mid" }),
    // @ts-expect-error: retries is a number
    tool({ ...quote, execute: (_, config) => config.retries.trim() }),
    // @ts-expect-error: nothing to run
    tool(quote),
    // @ts-expect-error: two things to run
    tool({ ...quote, execute: () => "", factory: () => null }),
  ],
});
