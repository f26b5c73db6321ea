/** Compiled and never run. Each expected error shows that a type has not decayed to `any`. */
import { HookDecisions, nodeHost, type StartupError, type ToolError, Tools } from "chela";
import { definePluginEntry } from "chela/plugin-sdk/plugin-entry";
import { defineToolPlugin } from "chela/plugin-sdk/tool-plugin";
import { createHost, type Host } from "chela/promise";
import { createClient, makeClient, type OperationError } from "chela/rpc";
import * as Effect from "effect/Effect";
import { Type } from "typebox";

const shout = defineToolPlugin({
  id: "shout",
  name: "Shout",
  description: "Raises its voice",
  tools: (tool) => [
    tool({
      name: "shout",
      description: "Gives the text in capitals",
      parameters: Type.Object({ text: Type.String() }),
      execute: (params) => {
        // @ts-expect-error The schema has no such field.
        params.volume;
        return params.text.toUpperCase();
      },
    }),
  ],
});

const guard = definePluginEntry({
  id: "guard",
  name: "Guard",
  description: "Blocks one tool",
  register(api) {
    api.on("before_tool_call", ({ toolName }) => ({ block: toolName === "whisper" }));
    // @ts-expect-error There is no such hook.
    api.on("before_anything", () => {});
  },
});

const host: Host = await createHost({ plugins: [{ entry: shout }, { entry: guard }] });
export const names: ReadonlyArray<string> = (await host.tools.list()).map(({ name }) => name);
// @ts-expect-error A tool's name is a string.
await host.tools.invoke(1);

const program = Effect.flatMap(Tools, (tools) => tools.invoke("shout", { text: "hello" }));
export const provided: Effect.Effect<unknown, ToolError | StartupError> = Effect.provide(program, nodeHost());
export const decisions: Effect.Effect<unknown, StartupError> = Effect.provide(HookDecisions, nodeHost());
// @ts-expect-error No host is provided.
Effect.runPromise(program);

const client = await createClient({ url: "ws://127.0.0.1:18789" });
export const loaded: ReadonlyArray<string> = (await client.call("health")).plugins.loaded;
await client.call("lab.anything", { at: "all" });
// @ts-expect-error The tool's name is required.
await client.call("tools.invoke", {});
// @ts-expect-error The answer has no such field.
(await client.call("status")).mood;
export const remote: Effect.Effect<{ readonly toolName: string }, OperationError> = Effect.scoped(
  Effect.flatMap(makeClient({ url: "ws://127.0.0.1:18789" }), ({ tools }) => tools.invoke({ name: "shout" })),
);
