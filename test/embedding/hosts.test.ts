import { it as effectIt } from "@effect/vitest";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createPluginRuntimeStore } from "../../src/adapters/plugin-sdk/runtime-store.js";
import { hostLayer, nodeHost, nodePorts, Secrets, serveGateway, Tools } from "../../src/adapters/presets/effect.js";
import { createHost as inMemory } from "../../src/adapters/presets/memory.js";
import { settle } from "../../src/adapters/presets/settle.js";
import { createClient } from "../../src/adapters/rpc/public.js";
import { echoTool, hostOptions, inline, refusal, startHost, writePlugin } from "../support/host.js";
import { scratch } from "../support/scratch.js";

const counter = () =>
  writePlugin(scratch(), "counter", {
    source: `import { createPluginRuntimeStore } from "openclaw/plugin-sdk/runtime-store";
      const store = createPluginRuntimeStore({ pluginId: "counter", errorMessage: "unset" });
      let count = 0;
      export default (api) => {
        store.setRuntime(api.runtime);
        api.registerTool({ name: "count", parameters: {}, execute: async () => ({ count: ++count, stateDir: (await import("./later.js")).read() }) });
      };
      export { store };`,
    files: {
      "later.js": `import { store } from "./index.js"; export const read = () => store.getRuntime().state.resolveStateDir();`,
    },
  });

describe("two hosts in one process", () => {
  it("share none of a plugin's module state, and one outlives the other", async () => {
    const plugins = [counter()];
    const [a, b] = await Promise.all([startHost({ plugins }), startHost({ plugins })]);
    await a.tools.invoke("count");
    expect((await a.tools.invoke("count")).details).toEqual({ count: 2, stateDir: a.stateDir });
    await a.close();
    expect((await b.tools.invoke("count")).details).toEqual({ count: 1, stateDir: b.stateDir });
  });

  it("keep apart the runtime store of one imported entry", async () => {
    const store = createPluginRuntimeStore<any>("unset");
    const execute = async () => {
      await new Promise(setImmediate);
      return store.getRuntime().state.resolveStateDir();
    };
    const plugins = [
      inline("p", (api) => [store.setRuntime(api.runtime), api.registerTool(echoTool("where", { execute }))]),
    ];
    const hosts = [await startHost({ plugins }), await startHost({ plugins })];
    const answers = await Promise.all(hosts.map((host) => host.tools.invoke("where")));
    expect(answers.map(({ details }) => details)).toEqual(hosts.map(({ stateDir }) => stateDir));
  });

  it("each have their own copy of the config", async () => {
    const seen: number[] = [];
    const config = { plugins: { entries: { p: { config: { n: [0] } } } } };
    const plugins = [
      inline("p", (api) => seen.push(++api.pluginConfig.n[0], ++api.config.plugins.entries.p.config.n[0])),
    ];
    await startHost({ plugins, config });
    await startHost({ plugins, config });
    expect([...seen, config.plugins.entries.p.config.n[0]]).toEqual([1, 1, 1, 1, 0]);
  });
});

const openRun = async (more = {}) => {
  const run = await (await startHost()).runs.open({ prompt: "Hi", model: { provider: "p", id: "m" }, ...more });
  onTestFinished(() => run.end());
  return run;
};

const rpcClient = async (more = {}): Promise<any> => {
  const { url } = await (await startHost()).listen({ port: 0, token: "t" });
  const client = await createClient({ url, token: "t", ...more });
  onTestFinished(client.close);
  return client;
};

describe("a host", () => {
  it("lets a call under way finish when it closes, refuses new ones, and may be closed twice", async () => {
    let finish;
    let started;
    const running = new Promise((done) => {
      started = done;
    });
    const host = await startHost({
      tools: [
        echoTool("slow", {
          execute: () =>
            new Promise((done) => {
              finish = done;
              started();
            }),
        }),
      ],
    });
    const call = host.tools.invoke("slow");
    await running;
    const closing = Promise.all([host.close(), host[Symbol.asyncDispose]()]);
    expect((await refusal(host.tools.invoke("slow"))).code).toBe("host_closed");
    finish("done");
    expect((await call).details).toBe("done");
    await closing;
    expect((await refusal(host.tools.list())).code).toBe("host_closed");
  });

  it("refuses calls as soon as it begins to close, also while its gateway drains", async () => {
    const host = await startHost({ tools: [echoTool("t")] });
    await host.listen({ port: 0, token: "secret" });
    const closing = host.close();
    expect((await refusal(host.tools.invoke("t"))).code).toBe("host_closed");
    await closing;
  });

  it.each([
    [() => startHost({ plugins: "./x" }), "options.plugins must be a list."],
    [() => startHost({ plugin: [] }), "options.plugin is unknown: use plugins."],
    [
      () =>
        Effect.runPromise(
          Effect.flip(Effect.provide(Tools, nodeHost({ ...hostOptions().options, statedir: "x" }))),
        ).then((error) => Promise.reject(error)),
      "options.statedir is unknown: use stateDir.",
    ],
    [() => startHost({ plugins: [undefined] }), "options.plugins[0] must be a path, { path } or { entry }."],
    [() => startHost({ logLevel: "loud" }), 'options.logLevel must be "debug" or "info" or "warn" or "error".'],
    [async () => (await startHost()).tools.invoke(), "name must be a string."],
    [async () => (await startHost()).tools.list({ agentId: 5 }), "caller.agentId must be a string."],
    [async () => (await startHost()).listen({ token: 123456 }), "options.token must be a string."],
    [() => startHost({ plugins: [{ path: ".", bundle: true }] }), "options.plugins[0].bundle is unknown: use bundled."],
    [
      () => startHost({ plugins: [{ entry: {}, manifests: {} }] }),
      "options.plugins[0].manifests is unknown: use manifest.",
    ],
    [
      () => inMemory({ plugins: [{ entry: {}, bundle: true }] } as any),
      "options.plugins[0].bundle is unknown: use bundled.",
    ],
    [
      () => settle(Effect.scoped(Layer.build(nodePorts({ statedir: "x" } as any)))),
      "options.statedir is unknown: use stateDir.",
    ],
    [
      () =>
        settle(
          Effect.provide(Effect.scoped(serveGateway({ port: 0, tokn: "t" } as any)), nodeHost(hostOptions().options)),
        ),
      "options.tokn is unknown: use token.",
    ],
    [async () => (await startHost()).listen({ port: 0, tokn: "t" }), "options.tokn is unknown: use token."],
    [async () => (await startHost()).tools.list({ agentID: "a" }), "caller.agentID is unknown: use agentId."],
    [
      async () => (await startHost()).tools.invoke("t", {}, { aprovals: false }),
      "options.aprovals is unknown: use approvals.",
    ],
    [
      async () => (await startHost()).tools.invoke("t", {}, { senderIsOwner: "false" }),
      "options.senderIsOwner must be true or false.",
    ],
    [
      async () => (await startHost()).chat.send("Hi", { toolAllow: [] }),
      "options.toolAllow is unknown: use toolsAllow.",
    ],
    [async () => (await startHost()).chat.history({ sesionKey: "s" }), "caller.sesionKey is unknown: use sessionKey."],
    [
      async () => (await startHost()).workers.exec("w", ["ls"], { inputs: "" }),
      "options.inputs is unknown: use input.",
    ],
    [() => openRun({ sesionKey: "s" }), "options.sesionKey is unknown: use sessionKey."],
    [
      async () => (await openRun()).callTool("t", {}, { toolCallID: "c" }),
      "options.toolCallID is unknown: use toolCallId.",
    ],
    [async () => (await openRun()).end({ errors: "lost" }), "ending.errors is unknown: use error."],
    [() => rpcClient({ scope: [] }), "options.scope is unknown: use scopes."],
    [async () => (await rpcClient()).call("health", {}, { singal: 1 }), "options.singal is unknown: use signal."],
    [async () => (await rpcClient()).events({ cap: [] }), "options.cap is unknown: use caps."],
  ])("that is called wrongly says which argument is at fault (%#)", async (call, message) => {
    const error = await refusal(call());
    expect([error.code, error.message]).toEqual(["request_invalid", message]);
  });

  it("installs no process handler, and writes nothing to standard output", async () => {
    const handlers = () =>
      ["uncaughtException", "unhandledRejection", "SIGINT", "SIGTERM", "exit"].map((name) =>
        process.listenerCount(name),
      );
    const before = handlers();
    const [out, err] = [process.stdout, process.stderr].map((stream) =>
      vi.spyOn(stream, "write").mockReturnValue(true),
    );
    const plugins = [
      inline("p", (api) => [
        api.logger.info("hello\u001b[2J"),
        api.registerService({ id: "s", start() {} }),
        api.on("misspelt", () => {}),
      ]),
    ];
    await startHost({ plugins, log: undefined });
    const written = [out, err].map((spy) => spy.mock.calls.map(([text]) => text));
    vi.restoreAllMocks();
    expect(written).toEqual([[], ["info [p] hello\n", expect.stringMatching(/^warn \[p\] .*hook_unknown.*\n$/)]]);
    expect(handlers()).toEqual(before);
  });

  it("shows the application what is inactive, and runs hooks for its occasions", async () => {
    const presenter = { target: "s" };
    const plugins = [
      inline("p", (api) => [api.registerWidgetPresenter(presenter), api.on("resolve_exec_env", () => ({ A: "1" }))]),
    ];
    const host = await startHost({ plugins });
    expect(host.plugins.registrations("registerWidgetPresenter")[0].args[0]).toBe(presenter);
    expect(await host.hooks.run("resolve_exec_env", { toolName: "exec", host: "gateway" }, {})).toEqual({ A: "1" });
    expect((await refusal(host.hooks.run("nope", {}, {}))).message).toBe("name must be a hook's name.");
  });
});

describe("in an Effect application", () => {
  effectIt.scoped("one layer gives the tools, with tagged errors, and two layers are two hosts", () =>
    Effect.gen(function* () {
      const { options } = hostOptions({ plugins: [counter()] });
      class Second extends Context.Tag("Second")<Second, Tools["Type"]>() {}
      const both = yield* Layer.build(
        Layer.merge(nodeHost(options), Layer.provide(Layer.effect(Second, Tools), nodeHost(options))),
      );
      const counts = yield* Effect.forEach(
        [Tools, Second, Tools],
        (tag: any) => (Context.get(both, tag) as any).invoke("count") as Effect.Effect<any>,
      );
      expect(counts.map(({ details }) => details.count)).toEqual([1, 1, 2]);
      expect((yield* Effect.flip(Context.get(both, Tools).invoke("nope")))._tag).toBe("ToolNotFound");
    }),
  );

  effectIt.effect("a port can be replaced", () => {
    const plugins = [
      inline("p", (api) => api.registerTool(echoTool("key", { execute: () => api.pluginConfig.key })), {
        uiHints: { key: { sensitive: true } },
      }),
    ];
    const config = {
      plugins: { entries: { p: { config: { key: { source: "exec", provider: "vault", id: "a/b" } } } } },
    };
    const vault = Layer.succeed(Secrets, { resolve: ({ id }) => Effect.succeed(`value of ${id}`) });
    return Effect.flatMap(Tools, (tools) => tools.invoke("key")).pipe(
      Effect.map(({ details }) => expect(details).toBe("value of a/b")),
      Effect.provide(
        hostLayer().pipe(Layer.provide(vault), Layer.provide(nodePorts(hostOptions({ plugins, config }).options))),
      ),
    );
  });
});
