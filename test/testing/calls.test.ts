import { describe, expect, it, onTestFinished, vi } from "vitest";
import { echoTool, refusal } from "../support/host.js";
import { entry, testHost } from "../support/kit.js";

const MINUTE = 60_000;
const never = () => new Promise(() => {});

describe("the gateway", () => {
  const plugin = entry((api) => {
    api.registerCommand({
      name: "hi",
      description: "Greets",
      acceptsArgs: true,
      handler: ({ args }) => ({ text: `Hi, ${args}` }),
    });
    api.registerGatewayMethod("p.add", ({ params, respond }) => respond(true, { sum: params.a + params.b }), {
      scope: "operator.write",
    });
    api.registerGatewayMethod("p.no", ({ respond }) => respond(false, undefined, { code: "NO", message: "Never." }));
    for (const auth of ["gateway", "plugin"])
      api.registerHttpRoute({
        path: `/${auth}`,
        auth,
        handler: (request, response) =>
          void response
            .writeHead(302, { location: "/elsewhere" })
            .end(request.headers.authorization ? "signed" : "bare"),
      });
    api.registerService({
      id: "s",
      start: (ctx) => ctx.gatewayEvents.emit("up", { n: 1 }, { scope: "operator.read" }),
    });
  });

  it("runs commands and methods, under their scopes", async () => {
    const host = await testHost(plugin);
    expect((await host.chat.send("/hi you")).text).toBe("Hi, you");
    expect(await host.call("p.add", { a: 1, b: 2 })).toEqual({ sum: 3 });
    expect(await host.call("health")).toMatchObject({ ok: true });
    expect(await refusal(host.call("p.no"))).toMatchObject({ code: "NO", message: "Never." });
    expect((await refusal(host.call("p.add", {}, { scopes: ["operator.read"] }))).message).toMatch(/operator.write/);
  });

  it("requests routes, with the token only if asked, though the test has stubbed fetch", async () => {
    vi.stubGlobal("fetch", never);
    onTestFinished(() => void vi.unstubAllGlobals());
    const host = await testHost(plugin);
    const get = (path: string, options = {}) =>
      host.fetch(path, options).then(async (got) => [got.status, await got.text()]);
    expect(await get("/plugin")).toEqual([302, "bare"]);
    expect((await get("/gateway"))[0]).toBe(401);
    await host.restart();
    expect(await get("/gateway", { signIn: true })).toEqual([302, "signed"]);
  });

  it.each([
    ["call", [undefined], "method must be"],
    ["call", ["p.add", {}, { scope: ["operator.read"] }], "use scopes"],
    ["call", ["p.add", {}, { scopes: ["read"] }], '"operator.read"'],
    ["fetch", ["/gateway", { signin: true }], "use signIn"],
    ["fetch", ["http://localhost/plugin"], "must be a path"],
    ["fetch", ["/plugin", { method: "POST", body: { a: 1 } }], "JSON.stringify"],
    ["cli", ["p"], 'no CLI command in "discovery" mode'],
  ])("refuses a mistaken %s(%j)", async (member, args, cause) => {
    const error = await refusal((await testHost(plugin))[member](...args));
    expect(error).toMatchObject({ code: "request_invalid", message: expect.stringContaining(cause) });
  });

  it("keeps the events that clients would hear, from a service's start on", async () => {
    expect((await testHost(plugin)).events).toEqual([{ event: "plugin.p.up", payload: { n: 1 } }]);
  });

  it("tells plugins of its start and its stop, once each", async () => {
    const heard: string[] = [];
    const host = await testHost(
      entry((api) => ["gateway_start", "gateway_stop"].map((name) => api.on(name, () => void heard.push(name)))),
    );
    expect(heard).toEqual(["gateway_start"]);
    await host.fetch("/health");
    await host.close();
    expect(heard).toEqual(["gateway_start", "gateway_stop"]);
  });
});

describe("a CLI command", () => {
  let onHang = () => {};
  const plugin = entry((api) => {
    const store = () => api.runtime.state.openKeyedStore({ namespace: "n", maxEntries: 5 });
    api.registerTool(echoTool("keep", { execute: (_id, { text }) => store().register("a", text) }));
    const actions = {
      show: async () => {
        console.log("%s in %s", await store().lookup("a"), api.registrationMode);
        process.stderr.write(Buffer.from("Done"));
        process.exitCode = 2;
      },
      quit: () => {
        try {
          process.exit(3);
        } catch {
          console.error("Never seen");
        }
      },
      split: () => {
        for (const byte of Buffer.from("é")) process.stdout.write(Uint8Array.of(byte));
        console.dir([1]);
      },
      hang: () => {
        onHang();
        return never();
      },
      fail: () => Promise.reject(new Error("Oops.")),
    };
    const registrar = ({ program }) => {
      const group = program.command("p");
      for (const [name, action] of Object.entries(actions)) group.command(name).action(action);
    };
    api.registerCli(registrar, { commands: ["p"] });
  });

  it("sees the host's store, and its output and exit code are the answer and not the test's", async () => {
    const host = await testHost(plugin);
    await host.tools.invoke("keep", { text: "Kept" });
    const before = [process.exitCode, process.exit, console.log];
    expect(await Promise.all([host.cli("p", "show"), host.cli("p", "quit"), host.cli("p", "shwo")])).toEqual([
      { stdout: "Kept in discovery\n", stderr: "Done", exitCode: 2 },
      { stdout: "", stderr: "", exitCode: 3 },
      { stdout: "", stderr: expect.stringContaining("unknown command 'shwo'"), exitCode: 1 },
    ]);
    expect((await refusal(host.cli("p", "fail"))).message).toBe("Oops.");
    expect([process.exitCode, process.exit, console.log]).toEqual(before);
  });

  it("is given up when its host closes, so that later ones run", async () => {
    const [host, next] = [await testHost(plugin), await testHost(plugin)];
    onHang = () => void host.close();
    expect(await refusal(host.cli("p", "hang"))).toMatchObject({ code: "host_closed" });
    expect((await next.cli("p", "split")).stdout).toBe("é[ 1 ]\n");
  });

  it("rejects with the cause if the plugin cannot register for it", async () => {
    const host = await testHost(entry((api) => api.registrationMode === "full" || api.nothing()));
    expect(await refusal(host.cli("p"))).toMatchObject({ code: "plugin_register_failed" });
  });
});

describe("the model", () => {
  it("follows its script through a turn, whose conversation the plugin may read", async () => {
    const ended = vi.fn();
    const plugin = entry((api) => {
      api.registerTool(echoTool("look"));
      api.on("before_prompt_build", () => ({ appendSystemContext: "Be brief." }));
      api.on("agent_end", ended);
    });
    const model = [
      { toolCalls: [{ name: "look", arguments: { q: 1 } }] },
      ({ messages }) => `Saw ${messages.at(-1).role}.`,
    ];
    const host = await testHost(plugin, { model });
    const deltas: string[] = [];
    const onEvent = ({ stream, data }) => stream === "assistant" && deltas.push(data.delta);
    expect([(await host.chat.send("Go", { onEvent })).text, deltas]).toEqual(["Saw toolResult.", ["Saw toolResult."]]);
    expect(host.model.requests[0]).toMatchObject({
      model: "given/model",
      systemPrompt: expect.stringContaining("Be brief."),
      tools: [{ name: "look" }],
    });
    await host.idle();
    expect(ended).toHaveBeenCalledOnce();
  });

  it("fails a turn that it has no answer for, or that the script fails", async () => {
    const host = await testHost(entry(() => {}));
    expect((await refusal(host.chat.send("Go"))).message).toMatch(/no answer for request 1/);
    host.model.say(Object.assign(new Error("Slow down"), { status: 429 }), { toolCalls: [{}] }, "Fine.");
    expect(await refusal(host.chat.send("Go"))).toMatchObject({ code: "model_rate_limited" });
    expect((await refusal(host.chat.send("Go"))).message).toMatch(/answer\.toolCalls\[0\]\.name/);
    expect((await host.chat.send("Go")).text).toBe("Fine.");
    host.model.say({ toolcalls: [] }, { toolCalls: [{ name: "t", args: {} }] });
    expect((await refusal(host.chat.send("Go"))).message).toMatch(/use toolCalls/);
    expect((await refusal(host.chat.send("Go"))).message).toMatch(/args is unknown: use .*arguments/);
  });

  it("stands in for every provider", async () => {
    const config = { agents: { defaults: { model: "anthropic/some-model" } } };
    const host = await testHost(
      entry(() => {}),
      { config, env: { ANTHROPIC_API_KEY: "a-test-key" }, model: ({ model }) => model },
    );
    expect((await host.chat.send("Go")).text).toBe("anthropic/some-model");
  });
});

describe("time", () => {
  it("stands until it is moved, and stored entries expire on it", async () => {
    let store: any;
    const plugin = entry((api) => {
      store = api.runtime.state.openKeyedStore({ namespace: "n", maxEntries: 5 });
    });
    const host = await testHost(plugin, { now: new Date(5_000) });
    await store.register("a", 1, { ttlMs: 1_000 });
    await host.clock.advance(999);
    expect([host.clock.now(), await store.lookup("a")]).toEqual([5_999, 1]);
    await host.clock.advance(1);
    expect(await store.lookup("a")).toBeUndefined();
    expect(await refusal(host.clock.advance(-1))).toMatchObject({ code: "request_invalid" });
  });

  it.each([false, true])("times a hanging guard out at its limit (fake timers: %s)", async (faked) => {
    if (faked) vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const host = await testHost(
      entry((api) => api.on("before_tool_call", never)),
      { tools: [echoTool("t")] },
    );
    let error: any;
    refusal(host.tools.invoke("t", {})).then((found) => {
      error = found;
    });
    await host.clock.advance(14_999);
    expect(error).toBeUndefined();
    await host.clock.advance(1);
    expect(error).toMatchObject({ code: "tool_blocked" });
  });

  it("lets a limit pass in real time too, if the clock is never moved", async () => {
    const plugin = entry((api) => api.on("before_tool_call", never, { timeoutMs: 5 }));
    const host = await testHost(plugin, { tools: [echoTool("t")] });
    expect(await refusal(host.tools.invoke("t", {}))).toMatchObject({ code: "tool_blocked" });
  });

  it("runs each job that falls due on the way, to its end", async () => {
    const job = { name: "j", sessionTarget: "isolated", payload: { kind: "agentTurn", message: "Report." } };
    const times: number[] = [];
    const plugin = entry((api) => {
      api.on("gateway_start", (_event, ctx) =>
        ctx.getCron().add({ ...job, schedule: { kind: "cron", expr: "*/20 * * * *", tz: "UTC" } }),
      );
      api.on(
        "cron_changed",
        ({ action, status }) =>
          void (action === "finished" && status === "ok" && times.push(host.clock.now() / MINUTE)),
      );
    });
    const host = await testHost(plugin, { now: 0, model: () => "Done." });
    await host.clock.advance(65 * MINUTE);
    expect([times, host.model.requests.length]).toEqual([[20, 40, 60], 3]);
  });

  it("lets a slow job end, and says so, though a call hangs beside it", async () => {
    let log = (_record) => {};
    const slowly = () =>
      new Promise((resolve) => {
        log = ({ message }) => message.includes("is waiting for work") && resolve({ appendSystemContext: "In time." });
      });
    const host = await testHost(
      entry((api) => api.on("before_prompt_build", slowly)),
      {
        log: (record) => log(record),
        model: () => "Done.",
        tools: [echoTool("t", { execute: never })],
        config: { gateway: { drainTimeoutMs: 0 } },
      },
    );
    const [schedule, payload] = [
      { kind: "every", everyMs: MINUTE },
      { kind: "agentTurn", message: "Report." },
    ];
    await host.call("cron.add", { name: "j", sessionTarget: "isolated", schedule, payload });
    refusal(host.tools.invoke("t", {}));
    await host.clock.advance(1.5 * MINUTE);
    expect(host.model.requests).toMatchObject([{ systemPrompt: expect.stringContaining("In time.") }]);
  });

  it("adds up moves that overlap", async () => {
    const { clock } = await testHost(
      entry(() => {}),
      { now: 0 },
    );
    await Promise.all([clock.advance(100), clock.advance(50)]);
    expect(clock.now()).toBe(150);
  });

  it("waits for observers that a call has set off", async () => {
    let isDone = false;
    const observe = async () => {
      for (let turns = 0; turns < 20; turns++) await new Promise((resolve) => setTimeout(resolve));
      isDone = true;
    };
    const host = await testHost(
      entry((api) => api.on("after_tool_call", observe)),
      { tools: [echoTool("t")] },
    );
    await host.tools.invoke("t", {});
    expect(isDone).toBe(false);
    await host.idle();
    expect(isDone).toBe(true);
  });
});
