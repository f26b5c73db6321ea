import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { echoSource, echoTool, inline, refusal, startHost, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";

/** Starts one plugin, and gives the `api` that it got, or its error. */
const given = async (manifest, config, options: any = {}) => {
  let api;
  const plugin = inline(
    "p",
    (got) => {
      api = got;
    },
    manifest,
  );
  const host = await startHost({
    plugins: [plugin],
    ...options,
    config: { plugins: { entries: { p: { config } } }, ...options.config },
  });
  return { host, api, error: (await host.diagnostics()).find(({ level }) => level === "error") };
};
const schema = (properties, more = {}) => ({ configSchema: { type: "object", properties, ...more } });
const ref = { source: "env", provider: "default", id: "THE_VALUE" };
const env = { THE_VALUE: "hunter2-hunter2" };

describe("a plugin's config", () => {
  it("gains the schema's defaults, also when there is none", async () => {
    const manifest = schema({
      a: { default: 1 },
      nested: { type: "object", default: {}, properties: { b: { default: 2 } } },
    });
    expect((await given(manifest, undefined)).api.pluginConfig).toEqual({ a: 1, nested: { b: 2 } });
    expect((await given(manifest, { a: 5 })).api.pluginConfig).toEqual({ a: 5, nested: { b: 2 } });
  });

  it("that lacks a field sets aside its plugin alone, by path and position, and the file is untouched", async () => {
    const text =
      "{ plugins: {\n  load: { paths: ['.'] },\n  entries: { bad: {\n    config: { server: { port: 1 } },\n  } },\n} }\n";
    const dir = scratch({ "chela.json5": text });
    writePlugin(dir, "bad", {
      source: "throw new Error('ran')",
      manifest: schema({ server: { type: "object", required: ["host"] } }),
    });
    writePlugin(dir, "good", {
      source: `export default (api) => api.registerTool(${echoSource("t")})`,
      manifest: { contracts: { tools: ["t"] } },
    });
    const host = await startHost({ config: join(dir, "chela.json5") });
    expect(await host.diagnostics()).toMatchObject([
      {
        pluginId: "bad",
        code: "plugin_config_invalid",
        message: `${dir}/chela.json5:4:15: plugins.entries.bad.config.server.host is required.`,
      },
    ]);
    expect((await host.tools.invoke("t")).content[0].text).toBe("t");
    expect(readFileSync(join(dir, "chela.json5"), "utf8")).toBe(text);
  });

  it.each([
    [{ config: "text" }, "plugins.entries.p.config must be an object"],
    [{ hooks: { timeoutMs: 0 } }, "plugins.entries.p.hooks.timeoutMs must be a whole number from 1 to 600000"],
    [{ enabled: "false" }, "plugins.entries.p.enabled must be boolean"],
    [true, "plugins.entries.p must be an object"],
  ])("under the malformed entry %j sets aside its plugin alone", async (entry, says) => {
    const plugins = [inline("p", () => {}), inline("q", () => {})];
    const host = await startHost({ plugins, config: { plugins: { entries: { p: entry } } } });
    expect(await host.plugins.list()).toMatchObject([{ status: "error", error: `${says}.` }, { status: "loaded" }]);
  });

  it("is read from under an id that the plugin used to have", async () => {
    const config = { plugins: { entries: { was: { config: { a: 1 } } } } };
    expect((await given({ legacyPluginIds: ["was"] }, undefined, { config })).api.pluginConfig).toEqual({ a: 1 });
  });

  it("for a channel is checked against the manifest, with no code loaded", async () => {
    const manifest = {
      channelConfigs: { irc: { schema: { type: "object", properties: { port: { type: "integer" } } } } },
    };
    const bad = await given(manifest, {}, { config: { channels: { irc: { port: "x" } } } });
    expect(bad).toMatchObject({ api: undefined, error: { message: "channels.irc.port must be integer." } });
    expect((await given(manifest, {}, { config: { channels: { irc: { port: 1 } } } })).error).toBeUndefined();
  });

  it("has variables filled in, and an unset one is reported and left", async () => {
    const { api, host } = await given({}, { a: "x-${THE_VALUE}", b: "${UNSET}" }, { env });
    expect(api.pluginConfig).toEqual({ a: "x-hunter2-hunter2", b: "${UNSET}" });
    expect(await host.diagnostics()).toMatchObject([{ code: "config_env_missing", fix: "Set UNSET." }]);
  });
});

describe("a SecretRef in a plugin's config", () => {
  const either = schema({ value: { type: ["string", "object"] } });

  it.each([
    ["the manifest lists the path", { ...either, configContracts: { secretInputs: { paths: [{ path: "*" }] } } }],
    [
      "the manifest lists the path, and the schema takes only the reference",
      { ...schema({ value: { type: "object" } }), configContracts: { secretInputs: { paths: [{ path: "value" }] } } },
    ],
    ["the field is hinted as sensitive", { ...either, uiHints: { value: { sensitive: true } } }],
    ["the schema wants a string", schema({ value: { type: "string" } })],
  ])("is resolved where %s", async (_name, manifest) => {
    const { api, host } = await given(manifest, { value: ref }, { env });
    expect(api.pluginConfig).toEqual({ value: env.THE_VALUE });
    expect(api.config.plugins.entries.p.config).toEqual({ value: env.THE_VALUE });
    api.logger.error(`failed with ${env.THE_VALUE}`);
    expect(host.logs.at(-1).message).toBe("failed with ***");
  });

  it("reaches a plugin that takes references itself", async () => {
    expect((await given(either, { value: ref }, { env })).api.pluginConfig).toEqual({ value: ref });
  });

  it("is read from a file", async () => {
    const path = join(scratch({ "secrets.json": { p: { key: "from-the-file" } } }), "secrets.json");
    chmodSync(path, 0o600);
    const config = { secrets: { providers: { main: { source: "file", path } } } };
    const { api } = await given(
      schema({ value: { type: "string" } }),
      { value: { source: "file", provider: "main", id: "/p/key" } },
      { config },
    );
    expect(api.pluginConfig.value).toBe("from-the-file");
  });

  it("that cannot be resolved sets the plugin aside", async () => {
    const { api, error } = await given(schema({ value: { type: "string" } }), { value: ref });
    expect(api).toBeUndefined();
    expect(error).toMatchObject({
      code: "secret_unresolved",
      message: expect.stringMatching(/config\.value: .*THE_VALUE/),
    });
  });
});

describe("a plugin that edits the config", () => {
  const text = `{
  // Mine.
  other: { key: "\${THE_VALUE}" },
  plugins: { entries: { p: { config: { value: { source: "env", provider: "default", id: "THE_VALUE" } } } } },
}
`;
  const start = async (options = {}) => {
    const file = join(scratch({ "c.json5": text }), "c.json5");
    let api;
    const plugins = [
      inline(
        "p",
        (got) => {
          api = got;
        },
        schema({ value: { type: "string" } }),
      ),
    ];
    const host = await startHost({
      plugins,
      tools: [echoTool("t")],
      config: file,
      env,
      ...(typeof options === "function" ? options(file) : options),
    });
    return { host, logger: api.logger, config: api.runtime.config, read: () => readFileSync(file, "utf8") };
  };

  it("changes only what it meant to, in every spelling, and sees its edits", async () => {
    const { config, read } = await start();
    const [{ result }] = await Promise.all([
      config.mutateConfigFile({
        mutate: async (draft) => {
          draft.a = 1;
          return "done";
        },
      }),
      config.mutateConfigFile({
        mutate: (draft) => {
          draft.b = 2;
        },
      }),
    ]);
    await config.replaceConfigFile({ nextConfig: Object.assign(config.current(), { c: 3 }) });
    await config.writeConfigFile({ ...config.loadConfig(), d: 4 });
    expect(result).toBe("done");
    expect(config.current()).toMatchObject({ a: 1, b: 2, c: 3, d: 4, other: { key: env.THE_VALUE } });
    expect(read()).toMatch(/\/\/ Mine\..*\$\{THE_VALUE\}.*source: "env".*a: 1.*b: 2.*c: 3.*d: 4/s);
    expect(read()).not.toContain(env.THE_VALUE);
  });

  it("cannot store a config that would not start", async () => {
    const { config, read } = await start();
    expect(
      await refusal(
        config.mutateConfigFile({
          mutate: (draft) => {
            draft.tools = { deny: "t" };
          },
        }),
      ),
    ).toMatchObject({ code: "config_invalid" });
    expect(read()).toBe(text);
  });

  it("cannot store a key that stops start-up, nor anything once the host is closed", async () => {
    const { host, config, read } = await start();
    const nextConfig = { ...config.current(), tools: { byProvider: { acme: { deny: ["t"] } } } };
    expect((await refusal(config.replaceConfigFile({ nextConfig }))).code).toBe("config_unsupported");
    await host.close();
    expect((await refusal(config.replaceConfigFile({ nextConfig: {} }))).code).toBe("host_closed");
    expect(read()).toBe(text);
  });

  it("has a secret that it stores kept out of the log", async () => {
    const { host, config, logger } = await start();
    await config.replaceConfigFile({ nextConfig: { ...config.current(), mine: { apiKey: "fresh-secret" } } });
    logger.info("stored fresh-secret");
    expect(host.logs.at(-1).message).toBe("stored ***");
  });

  it("cannot write OpenClaw's file", async () => {
    const { config, read } = await start((file) => ({
      config: undefined,
      env: { ...env, OPENCLAW_CONFIG_PATH: file },
    }));
    expect(await refusal(config.replaceConfigFile({ nextConfig: {} }))).toMatchObject({ code: "config_read_only" });
    expect(read()).toBe(text);
  });

  it("cannot lift the tool policy by changing the object that it is shown", async () => {
    const plugins = [inline("p", (api) => api.config.tools.deny.pop())];
    const host = await startHost({ plugins, tools: [echoTool("t")], config: { tools: { deny: ["t"] } } });
    expect(await host.tools.list()).toEqual([]);
  });
});

it("api.runtime has the version, the folders and child loggers", async () => {
  const config = {
    agents: { defaults: { workspace: "/ws" }, list: [{ id: "main" }, { id: "Ops" }, { id: "own", workspace: "/own" }] },
  };
  const { api, host } = await given({}, {}, { config, logLevel: "debug" });
  const { version, state, agent, logging } = api.runtime;
  expect([version, state.resolveStateDir(), logging.shouldLogVerbose()]).toEqual(["2026.9.6", host.stateDir, true]);
  expect(["main", "ops", "own"].map((id) => agent.resolveAgentWorkspaceDir(api.config, id))).toEqual([
    "/ws",
    "/ws/ops",
    "/own",
  ]);
  expect(agent.resolveAgentWorkspaceDir({}, "main")).toBe(join(host.stateDir, "workspace"));
  expect(agent.resolveAgentDir(api.config, "../Ops")).toBe(join(host.stateDir, "agents/ops/agent"));
  logging.getChildLogger({ part: "db" }).debug("opened", { rows: 2 });
  expect(host.logs.at(-1)).toMatchObject({ level: "debug", source: "p", message: '(db) opened {"rows":2}' });
});
