import { Type } from "typebox";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import {
  buildChannelConfigSchema,
  buildJsonChannelConfigSchema,
  emptyChannelConfigSchema,
} from "../../src/adapters/plugin-sdk/channel-config-schema.js";
import { defineChannelPluginEntry, defineSetupPluginEntry } from "../../src/adapters/plugin-sdk/channel-core.js";
import {
  buildJsonPluginConfigSchema,
  buildPluginConfigSchema,
  definePluginEntry,
  emptyPluginConfigSchema,
  WorkerProviderError,
} from "../../src/adapters/plugin-sdk/plugin-entry.js";
import {
  defineToolPlugin,
  getToolPluginMetadata,
  toolPluginMetadataSymbol,
} from "../../src/adapters/plugin-sdk/tool-plugin.js";

const identity = { id: "notes", name: "Notes", description: "Keeps notes" };
const strictEmpty = { type: "object", additionalProperties: false, properties: {} };

describe("definePluginEntry", () => {
  it("keeps what the host reads, and accepts no settings by default", () => {
    const fields = {
      ...identity,
      kind: "memory" as const,
      reload: { hotPrefixes: ["a"] },
      nodeHostCommands: [],
      securityAuditCollectors: [],
      register() {},
    };
    expect(definePluginEntry(fields)).toEqual({
      ...fields,
      configSchema: { safeParse: expect.any(Function), jsonSchema: strictEmpty },
    });
  });

  it("makes a lazy schema once, on first use", () => {
    const configSchema = vi.fn(emptyPluginConfigSchema);
    const entry = definePluginEntry({ ...identity, configSchema, register() {} });
    expect(configSchema).not.toHaveBeenCalled();
    expect(entry.configSchema).toBe(entry.configSchema);
    expect(configSchema).toHaveBeenCalledOnce();
  });
});

describe("config schemas", () => {
  it.each([
    [undefined, true],
    [{}, true],
    [{ a: 1 }, false],
    [null, false],
    [[], false],
  ])("the empty ones judge %j as %s", (value, success) => {
    expect(emptyPluginConfigSchema().safeParse(value).success).toBe(success);
    expect(emptyChannelConfigSchema().runtime?.safeParse(value).success).toBe(success);
  });

  const settings = z.object({ mode: z.string().default("fast"), tags: z.record(z.string(), z.number()).optional() });

  it("describe what a user may write to a plugin's zod schema, and check with it", () => {
    const schema = buildPluginConfigSchema(settings);
    expect(schema.jsonSchema).toEqual({
      type: "object",
      properties: {
        mode: { type: "string", default: "fast" },
        tags: { type: "object", additionalProperties: { type: "number" } },
      },
    });
    expect(schema.safeParse({})).toEqual({ success: true, data: { mode: "fast" } });
    expect(schema.safeParse({ tags: { a: "x" } }).error?.issues).toEqual([
      { path: ["tags", "a"], message: expect.stringContaining("number") },
    ]);
  });

  it("describe a channel's parsed value, or its input when asked", () => {
    expect(buildChannelConfigSchema(settings).schema.required).toEqual(["mode"]);
    expect(buildChannelConfigSchema(settings, { jsonSchemaMode: "input" }).schema.required).toBeUndefined();
  });

  it("check with zod 3, which cannot describe itself", () => {
    const { schema, runtime } = buildChannelConfigSchema(z3.object({ token: z3.string() }));
    expect(schema).toEqual({ type: "object", additionalProperties: true });
    expect(runtime?.safeParse({})).toMatchObject({ success: false, issues: [{ path: ["token"] }] });
  });

  const json = {
    type: "object",
    additionalProperties: false,
    required: ["url"],
    properties: { url: { type: "string", format: "uri" }, retries: { default: 3 }, "a/b": { items: { enum: ["x"] } } },
  };

  it("fill in JSON Schema defaults on a copy", () => {
    const value = Object.freeze({ url: "https://example.com" });
    expect(buildJsonPluginConfigSchema(json).safeParse(value)).toEqual({
      success: true,
      data: { ...value, retries: 3 },
    });
  });

  it("report every JSON Schema fault with its path", () => {
    const check = buildJsonChannelConfigSchema(json).runtime?.safeParse;
    expect(check?.({ extra: 1, "a/b": ["y"] })).toMatchObject({
      issues: [
        { path: ["url"] },
        { path: [], message: expect.stringContaining('"extra"') },
        { path: ["a/b", 0], message: expect.stringContaining('["x"]') },
      ],
    });
    expect(check?.({ url: "nowhere" })).toMatchObject({ issues: [{ path: ["url"] }] });
  });

  it("leave a default's own keys alone when tidying", () => {
    const schema = { required: [], properties: { form: { default: { required: [] } } } };
    expect(buildJsonPluginConfigSchema(schema).jsonSchema).toEqual({ properties: schema.properties });
  });
});

describe("WorkerProviderError", () => {
  it("tells a refusal, a finished clean-up and a failed one apart, across copies of the SDK", () => {
    const cause = new Error("no capacity");
    const complete = WorkerProviderError.cleanupComplete(" lease-1 ", cause);
    const unsure = WorkerProviderError.cleanupIndeterminate("lease-2", cause, "timeout");
    const errors = [new WorkerProviderError("bad region"), complete, unsure].map((error) => ({ ...error }));
    expect(errors.map((error) => error.code)).toEqual(["invalid_profile", "cleanup_complete", "cleanup_indeterminate"]);
    expect(errors.map(WorkerProviderError.isCleanupComplete)).toEqual([false, true, false]);
    expect(errors.map(WorkerProviderError.isCleanupIndeterminate)).toEqual([false, false, true]);
    expect([complete.leaseId, complete.message, unsure.errors]).toEqual(["lease-1", "no capacity", [cause, "timeout"]]);
    expect(() => WorkerProviderError.cleanupComplete(" ", cause)).toThrow("id of the lease");
  });
});

describe("defineToolPlugin", () => {
  const parameters = Type.Object({ value: Type.Unknown() });
  const outputSchema = Type.Unknown();
  const entry = defineToolPlugin({
    ...identity,
    tools: (tool) => [
      tool({ name: "echo", description: "Echoes", parameters, outputSchema, execute: async ({ value }) => value }),
      tool({
        name: "spy",
        label: "Spy",
        description: "Spies",
        parameters,
        optional: true,
        execute: (_, config, { toolCallId, signal }) => ({ config, toolCallId, aborted: signal?.aborted }),
      }),
      tool({ name: "local", description: "Local", parameters, factory: ({ toolContext }) => toolContext.tool }),
    ],
  });
  const register = (plugin = entry) => {
    const registerTool = vi.fn();
    plugin.register({ registerTool, pluginConfig: { key: "k" } } as any);
    return registerTool.mock.calls;
  };

  it("exposes what the manifest needs, without registering", () => {
    expect(getToolPluginMetadata(entry)).toEqual({
      ...identity,
      activation: { onStartup: true },
      configSchema: strictEmpty,
      tools: [
        { name: "echo", label: "echo", description: "Echoes", parameters, outputSchema },
        { name: "spy", label: "Spy", description: "Spies", parameters, optional: true },
        { name: "local", label: "local", description: "Local", parameters },
      ],
    });
    expect(toolPluginMetadataSymbol in { ...entry }).toBe(false);
    expect([null, {}].map(getToolPluginMetadata)).toEqual([undefined, undefined]);
  });

  it.each([
    ["plain", "plain"],
    [{ n: 1 }, '{\n  "n": 1\n}'],
    [0, "0"],
    [undefined, "null"],
  ])("wraps %j as text, with the original in details", async (value, text) => {
    expect(await register()[0][0].execute("call", { value })).toEqual({
      content: [{ type: "text", text }],
      details: value,
    });
  });

  it("hands a tool its config and call, and marks it optional", async () => {
    const [tool, options] = register()[1];
    expect(options).toEqual({ optional: true });
    expect((await tool.execute("call", {}, AbortSignal.abort())).details).toEqual({
      config: { key: "k" },
      toolCallId: "call",
      aborted: true,
    });
  });

  it("registers a factory under its name", () => {
    const [factory, options] = register()[2];
    expect([factory({ tool: "made" }), options]).toEqual(["made", { name: "local" }]);
  });

  it("names a tool that has nothing to run", () => {
    const idle = defineToolPlugin({ ...identity, tools: (tool) => [tool({ name: "idle", parameters } as any)] });
    expect(() => register(idle)).toThrow('"idle" has nothing to run');
  });
});

describe("defineChannelPluginEntry", () => {
  const plugin = { id: "chat", configSchema: { schema: { type: "object" } } };
  const run = (registrationMode, callbacks = {}) => {
    const calls: string[] = [];
    const note = (name) => () => void calls.push(name);
    const entry = defineChannelPluginEntry({
      ...identity,
      plugin,
      setRuntime: (runtime) => calls.push(runtime.version),
      registerCliMetadata: note("cli"),
      registerFull: note("full"),
      registerCapabilities: note("capabilities"),
      ...callbacks,
    });
    const api = {
      registrationMode,
      runtime: { version: "runtime" },
      registerChannel: (given) => calls.push(given.plugin.id),
    };
    return { calls, result: entry.register(api as any) };
  };

  it.each([
    ["full", "chat runtime cli full capabilities"],
    ["discovery", "chat runtime cli capabilities"],
    ["tool-discovery", "full capabilities"],
    ["setup-only", "chat runtime"],
    ["setup-runtime", "chat runtime"],
    ["cli-metadata", "cli"],
  ])("in %s mode runs, at once: %s", (mode, calls) => {
    expect(run(mode)).toEqual({ calls: calls.split(" "), result: undefined });
  });

  it("waits for an async callback before the next, and passes its failure on", async () => {
    const { calls, result } = run("full", { registerCliMetadata: async () => {} });
    expect(calls).toEqual(["chat", "runtime"]);
    await result;
    expect(calls).toEqual(["chat", "runtime", "full", "capabilities"]);
    await expect(run("full", { registerFull: () => Promise.reject(new Error("late")) }).result).rejects.toThrow("late");
  });

  it("takes its schema lazily, else from the channel, else accepts no settings", () => {
    const configSchema = vi.fn(emptyChannelConfigSchema);
    const entry = defineChannelPluginEntry({ ...identity, plugin, configSchema });
    expect(configSchema).not.toHaveBeenCalled();
    expect(entry.configSchema).toBe(entry.configSchema);
    expect(defineChannelPluginEntry({ ...identity, plugin }).configSchema).toBe(plugin.configSchema);
    expect(defineChannelPluginEntry({ ...identity, plugin: {} }).configSchema.schema).toEqual(strictEmpty);
  });

  it("has a set-up entry that is only the channel", () => {
    expect(defineSetupPluginEntry(plugin)).toEqual({ plugin });
  });
});
