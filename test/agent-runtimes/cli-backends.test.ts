import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { resolver } from "../mcp/host.js";
import { echoTool, inline, refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { scratch } from "../support/scratch.js";
import { agent, calling, lines, trusted } from "../turns/support.js";

const PROGRAM = join(import.meta.dirname, "program.mjs");
const HANG = { until: "never" };
const IMAGE = { type: "image", mimeType: "image/png", data: btoa("pixels") };

const script = (steps: object[]) => {
  const dir = scratch({ "steps.json": JSON.stringify(steps), "runs.jsonl": "" });
  const runs = (): any[] =>
    readFileSync(join(dir, "runs.jsonl"), "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const started = async (nth = 1) => {
    await vi.waitFor(() => expect(runs().length).toBeGreaterThanOrEqual(nth), 20_000);
    return runs()[nth - 1];
  };
  return { dir, runs, started, base: { command: process.execPath, args: [PROGRAM], env: { DIR: dir } } };
};

/** A host whose model is `cli/m`, on a plugin's backend that follows the steps. */
const backend = async (
  steps: object[],
  { config = {}, plugin = {}, defaults = {}, also, more, ...options }: any = {},
) => {
  const cli = script(steps);
  const register = (api) => {
    api.registerCliBackend({ id: "cli", config: { ...cli.base, ...config }, ...plugin });
    also?.(api);
  };
  const host = await hostWith({
    ...options,
    plugins: [trusted(register), ...(options.plugins ?? [])],
    config: { agents: { defaults: { model: "cli/m", ...defaults } }, ...more },
  });
  return { ...cli, host, send: host.chat.send, stored: async () => lines(await host.chat.history()) };
};

const isAlive = (pid: number) => {
  try {
    process.kill(pid, 0);
    return !/\) Z /.test(existsSync("/proc/self") ? readFileSync(`/proc/${pid}/stat`, "utf8") : "");
  } catch {
    return false;
  }
};

const delta = (text: string) => ({ type: "stream_event", event: { delta: { type: "text_delta", text } } });
const CLAUDE = { output: "jsonl", jsonlDialect: "claude-stream-json" };
const RESUMING = { output: "json", resumeArgs: [PROGRAM, "resume", "{sessionId}"], sessionMode: "existing" };

describe("a turn on a CLI backend", () => {
  it("gets the prompt as one argument, with no shell, and has the hooks and the transcript of any turn", async () => {
    const heard: string[] = [];
    const { send, runs, stored, host, dir } = await backend([{ out: "red" }, { out: "ok" }], {
      config: { modelArg: "--model", modelAliases: { m: "large" }, systemPromptArg: "--system" },
      plugin: { transformSystemPrompt: ({ systemPrompt, modelDisplay }) => `${systemPrompt} On ${modelDisplay}.` },
      also: (api) => {
        for (const name of ["llm_input", "model_call_started", "model_call_ended", "agent_end", "llm_output"]) {
          api.on(name, () => void heard.push(name));
        }
        api.on("before_prompt_build", ({ prompt }) => (prompt === "cat" ? { appendContext: "Be brief." } : undefined));
        api.registerTextTransforms({ input: [{ from: "cat", to: "dog" }], output: [{ from: "red", to: "blue" }] });
        const only = (surface) => ({ text: `For ${surface}.`, surfaces: [surface] });
        const agentPromptGuidance = ["For all.", only("cli_backend"), only("openclaw_main")];
        api.registerCommand({ name: "g", description: "g", handler: () => ({}), agentPromptGuidance });
      },
    });
    expect(await send("cat")).toMatchObject({ text: "blue", provider: "cli", model: "m" });
    const awkward = `--help; touch ${dir}/made $(id) {sessionId} $&`;
    await send(awkward);
    const [first, second] = runs();
    expect(first.args).toEqual(["--model", "large", "--system", expect.any(String), "dog\n\nBe brief."]);
    expect(first.args[3]).toMatch(/For all\.\n\nFor cli_backend\. On cli\/m\.$/);
    expect([second.args.at(-1), existsSync(join(dir, "made"))]).toEqual([` ${awkward}`, false]);
    expect(await stored()).toEqual(["user: cat", "assistant: blue", `user: ${awkward}`, "assistant: ok"]);
    await host.idle();
    expect(heard.slice(0, 5)).toEqual([
      "llm_input",
      "model_call_started",
      "model_call_ended",
      "agent_end",
      "llm_output",
    ]);
  });

  it("merges the user's config over the plugin's, then normalises it, and prepares the launch", async () => {
    const order: any[] = [];
    const { send, runs } = await backend([{ out: "ok" }], {
      env: { A: "host", B: "host", C: "host" },
      config: { modelArg: "--plugins", clearEnv: ["A"] },
      defaults: {
        contextTokens: 50_000,
        thinkingDefault: "low",
        cliBackends: { cli: { modelArg: "--users", env: { D: "user" }, clearEnv: ["B"] } },
      },
      plugin: {
        normalizeConfig: (config) => ({ ...config, modelArg: `${config.modelArg}-normalised`, input: "stdin" }),
        resolveExecutionArgs: ({ baseArgs, executionMode, thinkingLevel }) => [
          ...baseArgs,
          executionMode,
          thinkingLevel,
        ],
        prepareExecution: ({ contextTokenBudget }) => ({
          env: { BUDGET: String(contextTokenBudget) },
          clearEnv: ["C"],
          beforeExecution: () => void order.push(["before", runs().length]),
          cleanup: () => void order.push(["cleanup", runs().length]),
        }),
      },
    });
    await send("-x");
    const [{ args, input, env }] = runs();
    expect([args, input]).toEqual([["agent", "low", "--users-normalised", "m"], "-x"]);
    expect([env.A, env.B, env.C, env.D, env.BUDGET]).toEqual([undefined, undefined, undefined, "user", "50000"]);
    expect(order.flat()).toEqual(["before", 0, "cleanup", 1]);
  });

  it("streams JSONL, and counts its tokens", async () => {
    const result = { type: "result", result: "Hello you!", usage: { input_tokens: 7, output_tokens: 2 } };
    const { send } = await backend([{ out: ["A banner", delta("Hello"), delta(" you"), result] }], { config: CLAUDE });
    const deltas: string[] = [];
    const onEvent = ({ stream, data }) => stream === "assistant" && deltas.push(data.delta);
    expect(await send("Hi", { onEvent })).toMatchObject({ text: "Hello you!", usage: { input: 7, totalTokens: 9 } });
    expect(deltas).toEqual(["Hello", " you", "!"]);
  });

  it("resumes its session after a restart, tells the system prompt once, and forgets the session at a reset", async () => {
    const steps = ["s1", "s2", "s3"].map((session_id) => ({ out: { result: "ok", session_id } }));
    const { send, runs, host } = await backend(steps, { config: { ...RESUMING, systemPromptFileArg: "--system" } });
    await send("one");
    await host.restart();
    for (const message of ["two", "/new", "three"]) await send(message);
    const [first, second, third] = runs();
    expect(Object.values(first.files)).toEqual([expect.stringContaining("helpful assistant")]);
    expect(second.args).toEqual(["resume", "s1", "two"]);
    expect(third.args).toEqual(["--system", expect.any(String), "three"]);
  });

  it("begins anew, with the history if it has asked for that, when the program has lost the session", async () => {
    const steps = [
      { out: { result: "Hello.", session_id: "s1" } },
      { err: "Session not found", code: 1 },
      { out: "ok" },
    ];
    const config = {
      ...RESUMING,
      freshSessionRecovery: "invalidated-only",
      reseedFromRawTranscriptWhenUncompacted: true,
    };
    const { send, runs } = await backend(steps, { config });
    await send("one");
    expect((await send("two")).text).toBe("ok");
    expect(runs()[2].args).toEqual([
      "<conversation_history>\nUser: one\n\nAssistant: Hello.\n</conversation_history>\n\ntwo",
    ]);
  });

  it("passes images as files, which are gone afterwards", async () => {
    const { send, runs } = await backend([{ out: "ok" }], { config: { imageArg: "--image" } });
    await send("Look", { images: [IMAGE, IMAGE] });
    const [{ args, files }] = runs();
    expect(args).toEqual([...Object.keys(files).flatMap((path) => ["--image", path]), "Look"]);
    expect(Object.values(files)).toEqual(["pixels", "pixels"]);
    expect(Object.keys(files).filter(existsSync)).toEqual([]);
  });

  it("keeps a serialised backend's runs apart", async () => {
    const began: number[] = [];
    let prepared = 0;
    const prepareExecution = () => ({ order: ++prepared, beforeExecution: () => void began.push(runs().length) });
    const { send, runs, started, dir } = await backend([{ out: "a", until: "go" }, { out: "b" }], {
      config: { serialize: true },
      plugin: { prepareExecution },
    });
    const both = Promise.all(["a", "b"].map((sessionKey) => send("Hi", { sessionKey })));
    await started();
    expect([prepared, began]).toEqual([2, [0]]);
    writeFileSync(join(dir, "go"), "");
    await both;
    expect(began).toEqual([0, 1]);
  });

  it("compacts by the backend's own command", async () => {
    const manualCompaction = {
      buildPrompt: (wishes) => `/compact ${wishes}`,
      input: "stdin",
      validateOutput: (raw) => ({ ok: raw.includes("done"), reason: "no word of it" }),
    };
    const { send, runs } = await backend([{ out: { result: "ok", session_id: "s1" } }, { out: "done" }, { out: "?" }], {
      config: RESUMING,
      plugin: { ownsNativeCompaction: true, manualCompaction },
    });
    await send("Hi");
    expect((await send("/compact names")).text).toBe("Compacted 2 messages.");
    expect(runs()[1]).toMatchObject({ args: ["resume", "s1"], input: "/compact names" });
    expect((await refusal(send("/compact"))).message).toContain("no word of it");
  });
});

describe("in a chain", () => {
  const DOWN = { status: 500 };
  const chain = (cli, model, answers, options = {}) =>
    agent(answers, { ...options, defaults: { model, cliBackends: { cli: cli.base } } });

  it("serves from the config alone, as a fall-back and as an override", async () => {
    const cli = script([{ out: "one" }, { out: "two" }]);
    const { send, stored } = await chain(cli, { primary: "mock/m1", fallbacks: ["cli/m"] }, [DOWN]);
    await send("a");
    await send("b", { model: "cli/other" });
    expect(await stored()).toEqual(["user: a", "assistant: one", "user: b", "assistant: two"]);
  });

  it("can be chosen for a session", async () => {
    const { host, send } = await backend([{ out: "ok" }]);
    await host.call("sessions.patch", { key: "main", model: "cli/other" });
    expect(await send("a")).toMatchObject({ provider: "cli", model: "other" });
  });

  it("serves a subagent", async () => {
    let subagent: any;
    const { runs } = await backend([{ out: "ok" }], { also: (api) => ({ subagent } = api.runtime) });
    const { runId } = await subagent.run({ sessionKey: "agent:main:subagent:a", message: "Dig" });
    expect([(await subagent.waitForRun({ runId })).status, runs()[0].args]).toEqual(["ok", ["Dig"]]);
  });

  it("falls back to a model, and tells of every failure when all fail", async () => {
    const cli = script([{ out: "Not signed in", code: 3 }]);
    const { send, sent } = await chain(cli, { primary: "cli/m", fallbacks: ["mock/m1"] }, ["Here.", DOWN]);
    expect(await send("a")).toMatchObject({ text: "Here.", provider: "mock" });
    expect(sent(1)).toEqual(["user: a"]);
    const error = await refusal(send("b"));
    expect(error.code).toBe("cli_backend_failed");
    expect(error.message).toMatch(/\(exit code 1\): The script has ended\. Then: mock\/m1 is unavailable/);
  });

  it("is not given a turn whose tools have run", async () => {
    const cli = script([{ out: "again" }]);
    const model = { primary: "mock/m1", fallbacks: ["cli/m"] };
    const { send } = await chain(cli, model, [calling("t"), DOWN], { tools: [echoTool("t")] });
    expect([(await refusal(send("a"))).code, cli.runs()]).toEqual(["model_unavailable", []]);
  });

  it("has no fall-back once it has spoken", async () => {
    const defaults = { model: { primary: "cli/m", fallbacks: ["cli/other"] } };
    const { send, runs, stored } = await backend([{ out: [delta("Half")], code: 1 }], { config: CLAUDE, defaults });
    expect((await refusal(send("a"))).code).toBe("cli_backend_failed");
    expect([runs().length, await stored()]).toEqual([1, ["user: a", "assistant: Half"]]);
  });

  it("loads a waiting plugin for the model whose agentRuntime names its backend", async () => {
    const cli = script([{ out: "ok" }]);
    const register = (api) => api.registerCliBackend({ id: "cli", config: { ...cli.base, modelArg: "-m" } });
    const plugins = [inline("p", register, { cliBackends: ["cli"], activation: { onStartup: false } })];
    const { send } = await agent([], { plugins, defaults: { models: { "mock/m1": { agentRuntime: { id: "cli" } } } } });
    expect([(await send("a")).text, cli.runs()[0].args]).toEqual(["ok", ["-m", "m1", "a"]]);
  });
});

describe("faults", () => {
  it.each([
    [{ command: "/no/such/program" }, "cli/m", "cli_backend_not_started", '"/no/such/program" (ENOENT)'],
    [{ output: "xml" }, "cli/m", "cli_backend_invalid", "output must be"],
    [{}, "cli/--yolo", "cli_backend_invalid", "taken for a flag"],
    [{ reliability: { outputLimits: { maxTurnRawChars: 3 } } }, "cli/m", "cli_backend_output_limit", "3 characters"],
  ])("refuses %j as %s", async (cli, model, code, words) => {
    const { send } = await backend([{ out: "Too long", ...HANG }], { defaults: { model, cliBackends: { cli } } });
    expect(await refusal(send("Hi"))).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  it("keeps a key that the program echoes out of the error and the log", async () => {
    const prepareExecution = () => ({ env: { CLI_API_KEY: "quite-secret-words" } });
    const { send, host } = await backend([{ err: "Bad: quite-secret-words", code: 1 }], {
      plugin: { prepareExecution },
    });
    const { message } = await refusal(send("Hi"));
    expect(message).toContain("Bad:");
    expect(message + JSON.stringify(host.logs)).not.toContain("quite-secret-words");
  });

  it.each([
    ["an abort", "turn_aborted", ({ send }) => send("/stop")],
    ["a timeout", "turn_timeout", ({ host }) => host.clock.advance(100_000)],
    ["the watchdog", "cli_backend_stalled", ({ host }) => host.clock.advance(600_000)],
    ["closing", "host_closed", ({ host }) => host.close()],
  ])("leaves no process and no file after %s", async (_name, code, end) => {
    const cleanup = vi.fn();
    const cli = await backend([{ ...HANG, children: [false, existsSync("/proc/self")] }], {
      plugin: { prepareExecution: () => ({ cleanup }) },
      defaults: code === "turn_timeout" ? { timeoutSeconds: 100 } : {},
      more: { gateway: { drainTimeoutMs: 0 } },
    });
    const ended = refusal(cli.send("Hi", { images: [IMAGE] }));
    const { pids, files } = await cli.started();
    expect(pids.filter(isAlive)).toHaveLength(3);
    await end(cli);
    expect((await ended).code).toBe(code);
    expect([pids.filter(isAlive), Object.keys(files).map(existsSync)]).toEqual([[], [false]]);
    expect(cleanup).toHaveBeenCalledOnce();
  });

  it("does not wait for what a program has left running, and ends it", async () => {
    const { send, runs } = await backend([{ out: "ok", children: [false, existsSync("/proc/self")] }]);
    expect([(await send("Hi")).text, runs()[0].pids.filter(isAlive)]).toEqual(["ok", []]);
  });
});

describe("the host's tools over MCP", () => {
  const tools = ["a", "b", "hidden"].map((name) => echoTool(name));

  it("offers the run's tools to the token's holder alone, on the one tool path, until the run ends", async () => {
    const calls = [["a", { n: 1 }], ["b"], ["hidden"]];
    const { send, runs, stored } = await backend([{ calls, out: "Done." }], {
      tools,
      plugins: [resolver(() => null)],
      more: { tools: { deny: ["hidden"] }, mcp: { servers: { mail: {} } } },
      plugin: { bundleMcp: true },
      also: (api) => api.on("before_tool_call", ({ toolName }) => ({ block: toolName === "b", blockReason: "No." })),
    });
    expect((await send("Go", { requesterSenderId: "ann" })).toolSummary).toMatchObject({ calls: 3, failures: 2 });
    const [{ args, env, files, url, ...seen }] = runs();
    expect(seen).toMatchObject({ withoutToken: 401, tools: ["a", "b"] });
    expect(seen.results.map(({ content }) => content[0].text)).toEqual(["a", "No.", expect.stringContaining("hidden")]);
    expect(args).toEqual(["--mcp-config", Object.keys(files)[0], "--strict-mcp-config", "Go"]);
    expect(Object.keys(JSON.parse(files[args[1]]).mcpServers)).toEqual(["openclaw"]);
    expect(files[args[1]]).toContain(`Bearer ${env.OPENCLAW_MCP_TOKEN}`);
    expect((await stored()).slice(0, 5)).toEqual([
      "user: Go",
      "assistant: ",
      "toolResult: a",
      "assistant: ",
      "toolResult: No.",
    ]);
    await expect(fetch(url)).rejects.toThrow();
  });

  it("keeps the token out of Codex's overrides, and an administrator's settings in Gemini's", async () => {
    const codex = await backend([{ out: "ok" }], {
      plugin: { bundleMcp: true, bundleMcpMode: "codex-config-overrides" },
    });
    await codex.send("Go");
    const [{ args, env }] = codex.runs();
    expect(args[1]).toMatch(
      /^mcp_servers=.*url = "http:\/\/127\.0\.0\.1:\d+\/mcp", bearer_token_env_var = "OPENCLAW_MCP_TOKEN"/,
    );
    expect(args.join()).not.toContain(env.OPENCLAW_MCP_TOKEN);

    const settings = join(scratch({ "settings.json": { tools: { exclude: ["shell"] } } }), "settings.json");
    const gemini = await backend([{ calls: [], out: "ok" }], {
      tools,
      env: { GEMINI_CLI_SYSTEM_SETTINGS_PATH: settings },
      plugin: { bundleMcp: true, bundleMcpMode: "gemini-system-settings" },
    });
    await gemini.send("Go");
    const [{ files, tools: listed }] = gemini.runs();
    expect(listed).toEqual(["a", "b", "hidden"]);
    expect(JSON.parse(Object.values<string>(files)[0])).toMatchObject({ tools: { exclude: ["shell"] } });
  });

  it("does not take a program that waits for a tool for stalled", async () => {
    const finish: any[] = [];
    const slow = echoTool("slow", { execute: () => new Promise((resolve) => finish.push(resolve)) });
    const { send, host } = await backend([{ calls: [["slow"]], out: "ok" }], {
      tools: [slow],
      plugin: { bundleMcp: true },
    });
    const sent = send("Go");
    await vi.waitFor(() => expect(finish).toHaveLength(1), 20_000);
    await host.clock.advance(1_300_000);
    finish[0]({ content: [] });
    expect((await sent).text).toBe("ok");
  });

  it.each([
    [{ deny: ["group:runtime"] }, true],
    [{ allow: ["a"] }, true],
    [{ profile: "messaging" }, true],
    [{ profile: "coding", deny: ["browser"] }, false],
  ])("holds a backend to the config's %j if it can, and else warns once: %s", async (policy, forbids) => {
    const resolveExecutionArgs = ({ baseArgs, toolAvailability }) => [
      ...baseArgs,
      `${toolAvailability?.native.length}`,
    ];
    for (const nativeToolMode of ["selectable", "always-on"]) {
      const { send, runs, host } = await backend([{ out: "ok" }, { out: "ok" }], {
        plugin: { nativeToolMode, resolveExecutionArgs },
        more: { tools: policy },
      });
      await send("Hi");
      await send("Again");
      const isHeld = forbids && nativeToolMode === "selectable";
      expect(runs()[1].args[0]).toBe(isHeld ? "0" : "undefined");
      const warnings = host.logs.filter((line) => JSON.stringify(line).includes("runtime_tools_unchecked"));
      expect(warnings).toHaveLength(forbids && !isHeld ? 1 : 0);
    }
  });

  it("gives a restricted call no native tool and an exact list, fresh and resumed", async () => {
    const asked: any[] = [];
    const resolveExecutionArgs = ({ baseArgs, useResume, toolAvailability }) => {
      asked.push([useResume, toolAvailability]);
      return baseArgs;
    };
    const step = { calls: [], out: { result: "ok", session_id: "s1" } };
    const { send, runs } = await backend([step, step, step], {
      tools,
      config: RESUMING,
      plugin: { bundleMcp: true, nativeToolMode: "selectable", resolveExecutionArgs },
    });
    for (const toolsAllow of [["a"], [], undefined]) await send("Go", { toolsAllow });
    expect(asked).toEqual([
      [false, { native: [], mcp: ["mcp__openclaw__a"], openClaw: ["a"] }],
      [true, { native: [], mcp: [], openClaw: [] }],
      [true, undefined],
    ]);
    expect(runs().map((run) => run.tools)).toEqual([["a"], [], ["a", "b", "hidden"]]);
  });

  it.each([
    {},
    { nativeToolMode: "always-on", sideQuestionToolMode: "disabled" },
    { nativeToolMode: "selectable" },
    { nativeToolMode: "selectable", resolveExecutionArgs: () => null },
    { nativeToolMode: "selectable", toolAvailabilityEnforcement: "prepare-execution", prepareExecution: () => ({}) },
  ])("refuses a restricted call on %j", async (plugin) => {
    const also = (api) => api.on("before_prompt_build", ({ prompt }) => (prompt === "hook" ? { toolsAllow: [] } : {}));
    const { send, runs } = await backend([{ out: "ok" }], { plugin, also });
    for (const sent of [() => send("Go", { toolsAllow: ["a"] }), () => send("hook")]) {
      expect((await refusal(sent())).code).toBe("runtime_cannot_restrict");
    }
    expect(runs()).toEqual([]);
  });
});

describe("/btw", () => {
  it("asks a backend once, outside its session, with no tools, and keeps nothing", async () => {
    const steps = ["s1", "aside", "s1"].map((session_id) => ({ out: { result: "Yes.", session_id } }));
    const resolveExecutionArgs = ({ baseArgs, executionMode }) => [...baseArgs, executionMode];
    const plugin = {
      bundleMcp: true,
      nativeToolMode: "always-on",
      sideQuestionToolMode: "disabled",
      resolveExecutionArgs,
    };
    const { send, runs, host } = await backend(steps, { config: RESUMING, plugin });
    await send("one");
    expect((await send("/btw is it?")).text).toBe("Yes.");
    await send("two");
    expect(runs()[1].args).toEqual(["side-question", expect.stringMatching(/User: one.*is it\?$/s)]);
    expect(runs()[2].args.slice(0, 2)).toEqual(["resume", "s1"]);
    expect(JSON.stringify(await host.call("chat.history", { sessionKey: "main" }))).not.toContain("is it?");
  });

  it("is refused by a backend whose tools stay on", async () => {
    const { send, runs } = await backend([{ out: "ok" }], { plugin: { nativeToolMode: "always-on" } });
    expect([(await refusal(send("/btw why?"))).code, runs()]).toEqual(["runtime_cannot_restrict", []]);
  });

  it("asks an ordinary model while a turn runs, with no tools, and past the gate", async () => {
    const release: any[] = [];
    const answers = [calling("t"), new Promise((resolve) => release.push(resolve)), "Aside."];
    const gate = (api) =>
      api.on("before_agent_run", ({ prompt }) => (prompt === "secret" ? { outcome: "block", reason: "r" } : undefined));
    const { send, sent, stored, model } = await agent(answers, { tools: [echoTool("t")], plugins: [trusted(gate)] });
    const turn = send("Work");
    await model.request(2);
    expect((await send("/btw how far?")).text).toBe("Aside.");
    expect([sent(3), model.requests[2].tools]).toEqual([
      ["user: Work", "user: The tool t gave: t", "user: how far?"],
      undefined,
    ]);
    expect((await refusal(send("/btw secret"))).code).toBe("turn_blocked");
    release[0]("Done.");
    await turn;
    expect(await stored()).toEqual(["user: Work", "assistant: ", "toolResult: t", "assistant: Done."]);
  });
});
