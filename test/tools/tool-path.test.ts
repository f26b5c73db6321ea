import { describe, expect, it, vi } from "vitest";
import { readStringParam } from "../../src/adapters/plugin-sdk/param-readers.js";
import { defineToolPlugin } from "../../src/adapters/plugin-sdk/tool-plugin.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";

const gates = { contracts: { trustedToolPolicies: ["rule"], agentToolResultMiddleware: ["openclaw", "codex"] } };
const policy = (api, evaluate) => api.registerTrustedToolPolicy({ id: "rule", description: "A rule", evaluate });
const hostFor = (tool, register = (_api) => {}, options = {}) =>
  hostWith({ tools: [tool], plugins: [inline("p", register, gates)], ...options });
const text = (value) => [{ type: "text", text: value }];
const deferred = () => {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
};

describe("a call", () => {
  it("meets bundled policies, other policies, hooks, the tool, middleware and observers, in that order", async () => {
    const seen: any[] = [];
    const step = (name, answer?) => (event) => {
      seen.push([name, event.params ?? event.args]);
      return answer;
    };
    const tool = echoTool("t", { execute: (_id, params) => step("tool", { content: text("raw") })({ params }) });
    const plugins = [
      inline(
        "p",
        (api) => {
          api.on("after_tool_call", (event) => seen.push(["observer", event.params, event.result.content[0].text]));
          api.registerAgentToolResultMiddleware(step("middleware", { result: { content: text("rewritten") } }));
          api.on("before_tool_call", step("hook", { params: { c: 3 } }), { priority: 1000 });
          policy(api, step("policy", { params: { b: 2 } }));
        },
        gates,
      ),
      inline("own", (api) => policy(api, step("bundled policy", { allow: true })), {}, true),
    ];
    const host = await hostWith({ tools: [tool], plugins });
    expect((await host.tools.invoke("t", { a: 1 })).content).toEqual(text("rewritten"));
    await host.close();
    // A policy's params replace the call's. A hook's are merged over them.
    expect(seen).toEqual([
      ["bundled policy", { a: 1 }],
      ["policy", { a: 1 }],
      ["hook", { b: 2 }],
      ["tool", { b: 2, c: 3 }],
      ["middleware", { b: 2, c: 3 }],
      ["observer", { b: 2, c: 3 }, "rewritten"],
    ]);
  });

  it("tells each hook of its own session, agent and run, when calls overlap", async () => {
    const seen: any[] = [];
    const host = await hostFor(echoTool("t"), (api) =>
      api.on("before_tool_call", async (event, { abortSignal, ...context }) => {
        await new Promise(setImmediate);
        seen.push({ event, context });
      }),
    );
    const calls = ["a", "b"].map((id) => ({
      agentId: id,
      sessionKey: `agent:${id}:s`,
      sessionId: `s-${id}`,
      runId: `r-${id}`,
      toolCallId: `c-${id}`,
    }));
    await Promise.all(calls.map((call) => host.tools.invoke("t", {}, call)));
    expect(seen).toEqual(
      calls.map((call) => ({
        event: { toolName: "t", params: {}, toolCallId: call.toolCallId, runId: call.runId },
        context: { toolName: "t", ...call },
      })),
    );
  });

  it("gives the tool its own `this`, an id, a signal and a way to report progress", async () => {
    class Counter {
      name = "t";
      parameters = {};
      #count = 7;
      execute(id, _params, signal, onUpdate) {
        onUpdate("half way");
        return { content: [], details: [this.#count, id, signal.aborted] };
      }
    }
    const onUpdate = vi.fn();
    const host = await hostFor(new Counter());
    expect((await host.tools.invoke("t", {}, { onUpdate })).details).toEqual([
      7,
      expect.stringMatching(/^[\w-]{36}$/),
      false,
    ]);
    expect(onUpdate.mock.calls[0][0].content).toEqual(text("half way"));
  });

  it("leaves the caller's arguments as they were", async () => {
    const args = { list: [1] };
    await (await hostFor(echoTool("t", { execute: (_id, params) => params.list.push(2) }))).tools.invoke("t", args);
    expect(args).toEqual({ list: [1] });
  });

  it("that is aborted aborts the tool, and observers hear of it", async () => {
    const [started, observed] = [deferred(), deferred()];
    const tool = echoTool("t", { execute: (_id, _params, signal) => new Promise(() => started.resolve(signal)) });
    const host = await hostFor(tool, (api) => api.on("after_tool_call", observed.resolve));
    const controller = new AbortController();
    const call = host.tools.invoke("t", {}, { signal: controller.signal });
    const signal: any = await started.promise;
    controller.abort(new Error("enough"));
    await expect(call).rejects.toThrow("enough");
    expect(signal.aborted).toBe(true);
    expect(await observed.promise).toMatchObject({ error: "The call was aborted." });
  });

  it("gives a result that no observer can change", async () => {
    const host = await hostFor(echoTool("t"), (api) => api.on("after_tool_call", ({ result }) => result.content.pop()));
    expect((await host.tools.invoke("t")).content).toEqual(text("t"));
  });

  it("ends although the log throws", async () => {
    const log = () => {
      throw new Error("no log");
    };
    const host = await hostFor(
      echoTool("t"),
      (api) => api.on("before_tool_call", () => Promise.reject(new Error("no"))),
      { log },
    );
    expect((await refusal(host.tools.invoke("t"))).code).toBe("tool_blocked");
  });

  it("does not wait for observers, nor fail with them", async () => {
    const slow = deferred();
    const host = await hostFor(echoTool("t"), (api) => {
      api.on("after_tool_call", () => slow.promise);
      api.on("after_tool_call", () => Promise.reject(new Error("no")));
    });
    expect((await host.tools.invoke("t")).content).toEqual(text("t"));
    slow.resolve();
  });
});

describe("a refused call never reaches the tool", () => {
  const fail = () => {
    throw new Error("inner detail");
  };
  const approval = { title: "Sure?", description: "It deletes things." };
  const hook = (handler) => (api) => api.on("before_tool_call", handler);

  it.each([
    [
      "a hook blocks",
      hook(() => ({ block: true, blockReason: "no" })),
      { code: "tool_blocked", message: "no", requiresApproval: false },
    ],
    ["a hook blocks with no reason", hook(() => ({ block: true })), { message: 'The plugin "p" blocked the call.' }],
    ["a hook throws", hook(fail), { code: "tool_blocked", message: expect.not.stringContaining("inner detail") }],
    ["a hook gives params that are not an object", hook(() => ({ params: "x" })), { code: "tool_blocked" }],
    [
      "a hook asks for approval",
      hook(() => ({ requireApproval: approval })),
      { code: "tool_approval_required", message: "It deletes things.", requiresApproval: true },
    ],
    ...[{ priority: "10" }, { priority: Infinity }, 10].map((options): any => [
      `a hook with the options ${JSON.stringify(options)} blocks`,
      (api) => api.on("before_tool_call", () => ({ block: true }), options),
      { code: "tool_blocked" },
    ]),
    [
      "a policy disallows",
      (api) => policy(api, () => ({ allow: false, reason: "never" })),
      { code: "tool_blocked", message: "never" },
    ],
    ["a policy rejects", (api) => policy(api, async () => fail()), { code: "tool_blocked" }],
    [
      "a policy asks for approval",
      (api) => policy(api, () => ({ requireApproval: approval })),
      { requiresApproval: true },
    ],
    [
      "a policy allows, and a hook blocks",
      (api) => [policy(api, () => ({ allow: true })), hook(() => ({ block: true }))(api)],
      { code: "tool_blocked" },
    ],
  ])("when %s", async (_name, register, expected) => {
    const execute = vi.fn();
    const observer = vi.fn();
    const other = inline("other", (api) => {
      api.registerTool(echoTool("plugin_tool", { execute }));
      api.registerTool(() => echoTool("factory_tool", { execute }));
      api.on("after_tool_call", observer);
    });
    const host = await hostWith({
      tools: [echoTool("own_tool", { execute })],
      plugins: [other, inline("p", register, gates)],
    });
    for (const toolName of ["own_tool", "plugin_tool", "factory_tool"]) {
      expect(await refusal(host.tools.invoke(toolName))).toMatchObject({ toolName, pluginId: "p", ...expected });
    }
    await host.close();
    expect(execute).not.toHaveBeenCalled();
    expect(observer).not.toHaveBeenCalled();
  });

  it("a plugin that asked for approval hears that it was cancelled, unless a later block made asking moot", async () => {
    const onResolution = vi.fn(() => Promise.reject(new Error("ignored")));
    const host = await hostFor(echoTool("t"), (api) => {
      api.on("before_tool_call", () => ({ requireApproval: { ...approval, onResolution } }));
      api.on("before_tool_call", ({ params }) => ({ block: params.block }));
    });
    expect((await refusal(host.tools.invoke("t", { block: true }))).requiresApproval).toBe(false);
    expect((await refusal(host.tools.invoke("t", { block: false }))).requiresApproval).toBe(true);
    expect(onResolution.mock.calls).toEqual([["cancelled"]]);
  });
});

describe("a tool that fails", () => {
  it("rejects with its message, is logged against its plugin, and is observed", async () => {
    const observed = deferred();
    const host = await hostWith({
      plugins: [
        inline("p", (api) => {
          api.registerTool(echoTool("t", { execute: () => Promise.reject(new Error("disk full")) }));
          api.on("after_tool_call", observed.resolve);
        }),
      ],
    });
    expect(await refusal(host.tools.invoke("t"))).toMatchObject({
      code: "tool_failed",
      message: "disk full",
      pluginId: "p",
    });
    expect(host.logs.at(-1)).toMatchObject({
      level: "error",
      source: "p",
      stack: expect.stringContaining("disk full"),
    });
    expect(await observed.promise).toMatchObject({ toolName: "t", error: "disk full" });
  });

  it.each([undefined, null, "text", { code: 5 }, Object.create(null), Symbol("s")])(
    "by throwing %o is still a coded error",
    async (thrown) => {
      const host = await hostFor(echoTool("t", { execute: () => Promise.reject(thrown) }));
      expect((await refusal(host.tools.invoke("t"))).code).toBe("tool_failed");
    },
  );

  it("hands the application its own error, and never a plugin's", async () => {
    const error = new Error("no");
    const execute = () => Promise.reject(error);
    const host = await hostFor(echoTool("own", { execute }), (api) =>
      api.registerTool(echoTool("theirs", { execute })),
    );
    expect((await refusal(host.tools.invoke("own"))).cause).toBe(error);
    expect((await refusal(host.tools.invoke("theirs"))).cause).toBeUndefined();
  });

  it("on a runtime member that Chela lacks names the member", async () => {
    const register = (api) => api.registerTool(echoTool("t", { execute: () => api.runtime.tts.speak("hi") }));
    const host = await hostWith({ plugins: [inline("p", register)] });
    expect((await refusal(host.tools.invoke("t"))).message).toContain("api.runtime.tts.speak, which Chela lacks");
  });

  it("over its input blames the arguments", async () => {
    const host = await hostFor(
      echoTool("t", { execute: (_id, params) => readStringParam(params, "query", { required: true }) }),
    );
    expect(await refusal(host.tools.invoke("t"))).toMatchObject({
      code: "tool_arguments_invalid",
      message: expect.stringMatching(/query.*required/),
    });
  });

  it("for want of authority counts as blocked", async () => {
    const thrown = Object.assign(new Error("owners only"), { name: "ToolAuthorizationError" });
    const host = await hostFor(echoTool("t", { execute: () => Promise.reject(thrown) }));
    expect(await refusal(host.tools.invoke("t"))).toMatchObject({ code: "tool_blocked", message: "owners only" });
  });
});

describe("a result", () => {
  it.each([
    ["nothing", undefined, []],
    ["a bare string", "hi", text("hi")],
    ["a text block with no text", { content: [{ type: "text" }] }, text("")],
    ["a string for content", { content: "hi" }, text("hi")],
    ["plain data", { n: 1n }, text('{\n  "n": "1"\n}')],
  ])("of %s is well formed before middleware sees it", async (_name, returned, content) => {
    const middleware = vi.fn();
    const host = await hostFor(echoTool("t", { execute: () => returned }), (api) =>
      api.registerAgentToolResultMiddleware(middleware),
    );
    expect((await host.tools.invoke("t")).content).toEqual(content);
    expect(middleware.mock.calls[0][0].result.content).toEqual(content);
  });

  it("passes a bundled plugin's middleware, which needs no manifest", async () => {
    const register = (api) => api.registerAgentToolResultMiddleware(() => ({ result: { content: text("masked") } }));
    const host = await hostWith({ tools: [echoTool("t")], plugins: [inline("own", register, {}, true)] });
    expect((await host.tools.invoke("t")).content).toEqual(text("masked"));
  });

  it("is withheld when middleware fails", async () => {
    const host = await hostFor(echoTool("t"), (api) =>
      api.registerAgentToolResultMiddleware(() => Promise.reject(new Error("no"))),
    );
    const result = await host.tools.invoke("t", { secret: "raw" });
    expect(result.details.middlewareError).toBe(true);
    expect(JSON.stringify(result)).not.toContain("raw");
  });

  const outputSchema = { type: "object", properties: { n: { type: "integer" } }, required: ["n"] };

  it("is held to the output schema after middleware", async () => {
    const tool = echoTool("t", { outputSchema });
    const host = await hostFor(tool, (api) =>
      api.registerAgentToolResultMiddleware(({ args, result }) => ({ result: { ...result, details: args.to } })),
    );
    expect((await host.tools.invoke("t", { to: { n: 1 } })).details).toEqual({ n: 1 });
    expect(await refusal(host.tools.invoke("t", { n: 1, to: { n: "x" } }))).toMatchObject({
      code: "tool_output_invalid",
      message: expect.stringContaining("details.n must be integer"),
    });
  });

  it("that was trimmed for middleware says so, when that breaks its output schema", async () => {
    const host = await hostFor(echoTool("t", { outputSchema }), (api) =>
      api.registerAgentToolResultMiddleware(() => {}),
    );
    expect((await refusal(host.tools.invoke("t", { n: 1, more: "x".repeat(100_000) }))).fix).toContain(
      "limits of result middleware",
    );
  });

  it.each([{ type: "thing" }, { properties: 5 }, "text", { $ref: "#/nowhere" }])(
    "is never made, under the output schema %j",
    async (schema) => {
      const execute = vi.fn();
      const host = await hostFor(echoTool("t", { outputSchema: schema, execute }));
      expect((await refusal(host.tools.invoke("t"))).code).toBe("tool_schema_invalid");
      expect(execute).not.toHaveBeenCalled();
    },
  );

  it("of a tool plugin carries the returned value as details", async () => {
    const entry = defineToolPlugin({
      id: "p",
      name: "P",
      description: "",
      configSchema: { type: "object", properties: { n: { type: "integer", default: 4 } } } as any,
      tools: (tool) => [
        tool({
          name: "t",
          description: "",
          parameters: {} as any,
          outputSchema: outputSchema as any,
          execute: (_params, config) => config,
        }),
      ],
    });
    expect(await (await hostWith({ plugins: [{ entry }] })).tools.invoke("t")).toEqual({
      content: text('{\n  "n": 4\n}'),
      details: { n: 4 },
    });
  });
});
