import { describe, expect, it, vi } from "vitest";
import { echoTool, inline, refusal, startHost, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";

const waits = { activation: { onStartup: false } };
const guards = { contracts: { trustedToolPolicies: ["rule"] } };
const policy = (evaluate) => (api) => api.registerTrustedToolPolicy({ id: "rule", description: "A rule", evaluate });
const entries = (value) => ({ plugins: { entries: value } });
const broken = () => {
  throw new Error("broken");
};

describe("a plugin that waits", () => {
  it("loads for a tool that it names, and not for another", async () => {
    const register = vi.fn((api) => api.registerTool(echoTool("late")));
    const host = await startHost({
      plugins: [inline("p", register, { ...waits, contracts: { tools: ["late"] } })],
      tools: [echoTool("own")],
    });
    await host.tools.invoke("own");
    expect(await host.plugins.list()).toMatchObject([{ status: "loaded", imported: false, toolNames: ["late"] }]);
    expect(register).not.toHaveBeenCalled();
    expect((await host.tools.invoke("late")).content[0].text).toBe("late");
  });

  it("registers once under a hundred calls, listings and status reads at a time", async () => {
    const source = `await 0; export default async (api) => { api.logger.info("register"); await new Promise(setImmediate);
      api.registerTool({ name: "late", parameters: {}, execute: () => "ok" }); };`;
    const host = await startHost({
      plugins: [writePlugin(scratch(), "p", { source, manifest: { ...waits, contracts: { tools: ["late"] } } })],
    });
    const work = [
      async () => (await host.tools.invoke("late")).content[0].text,
      async () => (await host.tools.list())[0].name,
      async () => (await host.plugins.list())[0].id,
    ];
    const answers = await Promise.all(Array.from({ length: 100 }, (_, index) => work[index % 3]()));
    expect(new Set(answers)).toEqual(new Set(["ok", "late", "p"]));
    expect(host.logs.filter(({ message }) => message === "register")).toHaveLength(1);
  });

  it("finishes loading although the call that set it off is aborted", async () => {
    const controller = new AbortController();
    const register = vi.fn(async (api) => {
      controller.abort(new Error("gave up"));
      await new Promise(setImmediate);
      api.registerTool(echoTool("late"));
    });
    const host = await startHost({ plugins: [inline("p", register, { ...waits, contracts: { tools: ["late"] } })] });
    await expect(host.tools.invoke("late", {}, { signal: controller.signal })).rejects.toThrow("gave up");
    expect((await host.tools.invoke("late")).content[0].text).toBe("late");
    expect(register).toHaveBeenCalledOnce();
  });

  const block = (api) => api.on("before_tool_call", () => ({ block: true }));
  it.each([
    ["declares a policy", guards, {}, policy(() => ({ block: true }))],
    ["declares hooks", { activation: { onStartup: false, onCapabilities: ["hook"] } }, {}, block],
    ["has hook settings in the config", {}, { hooks: { timeoutMs: 500 } }, block],
    ["declares middleware", { contracts: { agentToolResultMiddleware: ["openclaw"] } }, {}, block],
  ])("loads before the first call of any tool if it %s", async (_name, manifest, entry, register) => {
    const host = await startHost({
      plugins: [inline("p", register, { ...waits, ...manifest })],
      tools: [echoTool("own")],
      config: entries({ p: entry }),
    });
    expect((await host.plugins.list())[0].imported).toBe(false);
    expect(await refusal(host.tools.invoke("own"))).toMatchObject({ code: "tool_blocked", pluginId: "p" });
  });

  it("loads before a hook is fired, if it declares hooks", async () => {
    const register = (api) => api.on("before_install", () => ({ block: true }));
    const host = await startHost({
      plugins: [inline("p", register, { activation: { onStartup: false, onCapabilities: ["hook"] } })],
    });
    expect(await host.hooks.run("before_install", {}, {})).toEqual({ block: true });
  });

  it("is warned about, if it guards calls without declaring that", async () => {
    const host = await startHost({ plugins: [inline("p", block, { ...waits, contracts: { tools: ["late"] } })] });
    await host.tools.list();
    expect(await host.diagnostics()).toMatchObject([
      { level: "warn", fix: expect.stringContaining("activation.onCapabilities") },
    ]);
  });

  it("blocks every call from then on, if it guards tools and turns out to be broken", async () => {
    const execute = vi.fn();
    const host = await startHost({
      plugins: [inline("p", broken, { ...waits, ...guards })],
      tools: [echoTool("own", { execute })],
    });
    for (const _ of [1, 2])
      expect(await refusal(host.tools.invoke("own"))).toMatchObject({ code: "tool_blocked", pluginId: "p" });
    expect(await refusal(host.tools.list())).toMatchObject({ code: "plugin_required" });
    expect(execute).not.toHaveBeenCalled();
  });
});

describe("a required plugin", () => {
  const required = entries({ p: { required: true } });
  const strict = { configSchema: { type: "object", required: ["key"] } };

  it.each([
    ["fails to register", () => ({ plugins: [inline("p", broken)], config: required }), /broken/],
    ["would wait, and fails", () => ({ plugins: [inline("p", broken, waits)], config: required }), /broken/],
    [
      "has its policy refused",
      () => ({
        plugins: [
          inline(
            "p",
            policy(() => {}),
          ),
        ],
        config: required,
      }),
      /does not list "rule"/,
    ],
    [
      "has its guarding hook refused",
      () => ({
        plugins: [inline("p", (api) => api.on("before_tool_call", () => {}, { matcher: ["*"] }))],
        config: required,
      }),
      /matcher/,
    ],
    [
      "has its middleware refused",
      () => ({ plugins: [inline("p", (api) => api.registerAgentToolResultMiddleware(() => {}))], config: required }),
      /agentToolResultMiddleware/,
    ],
    [
      "has two policies of one id",
      () => ({ plugins: [inline("p", (api) => [1, 2].map(() => policy(() => {})(api)), guards)], config: required }),
      /already registered/,
    ],
    [
      "never registers its policy",
      () => ({ plugins: [inline("p", () => {}, guards)], config: required }),
      /ended without it/,
    ],
    [
      "guards tools, by a manifest that is not UTF-8",
      () => ({
        plugins: [
          writePlugin(scratch(), "dir", {
            files: {
              "openclaw.plugin.json": Buffer.from(`\uFEFF${JSON.stringify({ id: "p", ...guards })}`, "utf16le"),
            },
          }),
        ],
      }),
      /not UTF-8/,
    ],
    [
      "misspells its guarding hook",
      () => ({ plugins: [inline("p", (api) => api.on("before_toolcall", () => {}))], config: required }),
      /Did you mean/,
    ],
    ["is not found", () => ({ config: required }), /not found/],
    [
      "is left out of the allow-list",
      () => ({ plugins: [inline("p", () => {})], config: { plugins: { ...required.plugins, allow: ["q"] } } }),
      /not in plugins.allow/,
    ],
    [
      "has a mistyped required",
      () => ({ plugins: [inline("p", () => {})], config: entries({ p: { required: "yes" } }) }),
      /required must be boolean/,
    ],
    ["guards tools, and fails to register", () => ({ plugins: [inline("p", broken, guards)] }), /broken/],
    [
      "guards tools, and has a bad config",
      () => ({ plugins: [inline("p", () => {}, { ...guards, ...strict, ...waits })] }),
      /config.key is required/,
    ],
    [
      "guards tools with a malformed policy",
      () => ({ plugins: [inline("p", policy(undefined), guards)] }),
      /evaluate must be a function/,
    ],
    [
      "guards tools, by a manifest that is cut short",
      () => ({
        plugins: [
          writePlugin(scratch(), "dir", {
            files: { "openclaw.plugin.json": '{ id: "p", contracts: { trustedToolPolicies: ["rule"' },
          }),
        ],
      }),
      /cut short/,
    ],
    [
      "restricts gateway access",
      () => ({ plugins: [inline("p", (api) => api.registerGatewayAccessPolicy({ authorize() {} }))] }),
      /cannot be enforced/,
    ],
  ])("stops start-up if it %s", async (_name, options, says) => {
    expect(await refusal(startHost(options()))).toMatchObject({
      code: "plugin_required",
      pluginId: "p",
      message: expect.stringMatching(says),
    });
  });

  it("stops start-up for its config before any plugin's code has run", async () => {
    const register = vi.fn();
    await refusal(startHost({ plugins: [inline("first", register), inline("p", () => {}, strict)], config: required }));
    expect(register).not.toHaveBeenCalled();
  });

  it.each([{ required: false }, { enabled: false }, { required: true, enabled: false }])(
    "lets the host serve under %j",
    async (entry) => {
      const host = await startHost({
        plugins: [inline("p", broken, guards)],
        tools: [echoTool("own")],
        config: entries({ p: entry }),
      });
      expect((await host.tools.invoke("own")).content[0].text).toBe("own");
    },
  );
});
