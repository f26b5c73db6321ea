import { describe, expect, it } from "vitest";
import { commandLineOf, NO_SESSION, sessionOf, systemPromptWay } from "../../src/domain/agent-runtimes/cli-command.js";
import { silenceLimitMs } from "../../src/domain/agent-runtimes/cli-config.js";
import { OutputReader } from "../../src/domain/agent-runtimes/cli-output.js";
import { endingOf } from "../../src/domain/agent-runtimes/harness-result.js";
import { withHistory } from "../../src/domain/agent-runtimes/history.js";
import { runtimeAskedFor } from "../../src/domain/agent-runtimes/policy.js";
import { fc } from "../support/property.js";

const read = (config: any, chunks: string[], parse?: any) => {
  const told: any[] = [];
  const tell = (...said) => void told.push(said);
  const reader = new OutputReader(config, false, { onDelta: tell, onEvent: tell, parse });
  const limit = chunks.map((chunk) => reader.push(chunk)).find(Boolean);
  return { ...reader.end(), told, limit };
};

const jsonl = (...records: unknown[]) => records.map((record) => JSON.stringify(record)).join("\n");
const JSON_OUT = { output: "json" };
const PLAIN = { output: "jsonl" };
const CLAUDE = { ...PLAIN, jsonlDialect: "claude-stream-json" };
const GEMINI = { ...PLAIN, jsonlDialect: "gemini-stream-json" };
const configs = fc.constantFrom<object>({}, JSON_OUT, PLAIN, CLAUDE, GEMINI);

/** Records that are near enough to the dialects' to reach their branches. */
const record = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("result", "assistant", "message", "error", "tool_use", "tool_result", "stream_event", "text_delta"),
    fc.jsonValue({ maxDepth: 1 }),
    fc.array(tie("record"), { maxLength: 2 }),
    tie("record"),
  ),
  record: fc.dictionary(
    fc.constantFrom(..."type role message content text result item error usage session_id event delta".split(" ")),
    tie("value"),
    { maxKeys: 5 },
  ),
})).record;

describe("a program's output", () => {
  it.each([
    [{}, " Hello\n", { text: "Hello" }],
    [JSON_OUT, "Not JSON", { text: "Not JSON" }],
    [JSON_OUT, 'Warning!\n{\n"result": "Hi", "session_id": "s"\n}', { text: "Hi", sessionId: "s" }],
    [JSON_OUT, jsonl({ message: { content: [{ text: "Hi" }] }, session_id: "--yolo" }), { text: "Hi" }],
    [{ ...JSON_OUT, sessionIdFields: ["id"] }, jsonl({ text: "Hi", id: "a", session_id: "b" }), { sessionId: "a" }],
    [
      JSON_OUT,
      jsonl({ response: "Hi", usage: {}, stats: { input_tokens: 10, cached: 4, output_tokens: 1 } }),
      { text: "Hi", usage: { input: 6, cacheRead: 4, totalTokens: 11 } },
    ],
    [JSON_OUT, jsonl({ is_error: true, result: "No credit" }), { errorText: "No credit" }],
    [
      PLAIN,
      jsonl(
        { type: "thread.started", thread_id: "t" },
        { type: "error", message: "Reconnecting" },
        { type: "item.completed", item: { type: "reasoning", text: "Hm" } },
        { type: "item.completed", item: { type: "agent_message", text: "Hi" } },
        { type: "turn.completed", usage: { input_tokens: 5, cached_input_tokens: 2 } },
      ),
      { text: "Hi", sessionId: "t", errorText: undefined, usage: { input: 3 } },
    ],
    [PLAIN, jsonl({ type: "turn.failed", error: { message: "No" } }), { errorText: "No" }],
    [
      CLAUDE,
      jsonl(
        { type: "assistant", message: { content: [{ type: "tool_use", id: "1", name: "Bash" }] } },
        { type: "assistant", parent_tool_use_id: "1", message: { content: [{ type: "text", text: "Inner" }] } },
        { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1" }] } },
        { type: "assistant", message: { content: [{ type: "text", text: "Hi" }] } },
      ),
      { text: "Hi", told: ["start", "result"].map((phase) => ["tool", { phase, name: "Bash" }]) },
    ],
    [
      GEMINI,
      jsonl(
        { type: "message", role: "user", content: "Mine" },
        { type: "error", severity: "warning", message: "Slow" },
        { type: "message", role: "assistant", content: "Hi", delta: true },
      ),
      { text: "Hi", told: [["text", "Hi"]] },
    ],
    [GEMINI, jsonl({ type: "result", status: "error", error: { message: "No" } }), { errorText: "No" }],
    [{ ...PLAIN, reliability: { outputLimits: { maxTurnLines: 2 } } }, "\n\n\n", { limit: "2 lines" }],
  ])("is read by %j from %s", (config, raw, expected: any) => {
    const output = read(config, [raw]);
    expect(output).toMatchObject(expected);
    expect([output.errorText, output.sessionId]).toEqual([expected.errorText, expected.sessionId]);
  });

  it("is read by a plugin's parser first", () => {
    const parse = (line: string) => (line.startsWith(">") ? { kind: "text", text: line.slice(1) } : null);
    expect(read(PLAIN, ['>a\n>b\n{"session_id":"s"}'], parse)).toMatchObject({ text: "ab", sessionId: "s" });
  });

  it("gives text and a safe session id whatever it holds, and wherever it is cut", () => {
    const raws = fc
      .array(
        fc.oneof(
          record.map((value) => JSON.stringify(value)),
          fc.string(),
        ),
      )
      .map((all) => all.join("\n"));
    fc.assert(
      fc.property(configs, raws, fc.array(fc.nat(400)), (config, raw, cuts) => {
        const ends = [0, ...cuts.sort((a, b) => a - b), Number.POSITIVE_INFINITY];
        const whole = read(config, [raw]);
        expect(
          read(
            config,
            ends.slice(1).map((end, index) => raw.slice(ends[index], end)),
          ),
        ).toEqual(whole);
        expect(whole.text).toBeTypeOf("string");
        expect(whole.sessionId ?? "none").toMatch(/^[^\s-]/);
      }),
    );
  });

  it("is the sum of its deltas", () =>
    fc.assert(
      fc.property(fc.array(fc.fullUnicodeString(), { minLength: 1 }), (pieces) => {
        const { text, told } = read(GEMINI, [
          jsonl(...pieces.map((content) => ({ type: "message", role: "assistant", content }))),
        ]);
        expect([text, told.map(([, delta]) => delta).join("")]).toEqual([pieces.join("").trim(), pieces.join("")]);
      }),
    ));
});

describe("a command line", () => {
  const line = (config: any, more = {}) =>
    commandLineOf(config, {
      baseArgs: config.args ?? [],
      session: NO_SESSION,
      modelId: "m",
      prompt: "Hi",
      imagePaths: [],
      ...more,
    });

  it("holds the prompt once, whole, and never as a flag", () => {
    const prompts = fc
      .array(fc.oneof(fc.constantFrom("-", "\0", "{prompt}", "$&", " "), fc.string()))
      .map((all) => `${all.join("")}.`);
    fc.assert(
      fc.property(prompts, fc.constantFrom([], ["{prompt}"]), fc.integer({ min: 1, max: 60 }), (prompt, args, most) => {
        const {
          args: [argument = "", ...others],
          input,
        } = line({ args, maxPromptArgChars: most }, { prompt });
        expect([argument.startsWith("-"), others]).toEqual([false, []]);
        if (prompt.length > most) expect([argument, input]).toEqual(["", prompt]);
        else expect([argument.trimStart(), input]).toEqual([prompt.replaceAll("\0", "").trimStart(), ""]);
      }),
    );
  });

  it.each([
    [{ args: ["run", "--"], modelArg: "-m" }, {}, ["run", "-m", "m", "--", "Hi"]],
    [{ sessionArgs: ["--id={sessionId}"] }, { session: { id: "s" } }, ["--id=s", "Hi"]],
    [{ sessionArg: "--id" }, { session: { id: "s", useResume: true } }, ["Hi"]],
    [{ systemPromptFileConfigKey: "file" }, { systemPrompt: { path: "/p" } }, ["-c", 'file="/p"', "Hi"]],
    [{ imageArg: "-i", imageMode: "list" }, { imagePaths: ["/a", "/b"] }, ["-i", "/a,/b", "Hi"]],
    [{ imageArg: "-i", imageMode: "list" }, {}, ["Hi"]],
    [{ imageArg: "@" }, { imagePaths: ["/a", "/b"] }, ["Hi\n\n@/a\n@/b"]],
  ])("follows %j", (config, more, args) => expect(line(config, more).args).toEqual(args));

  it.each([
    [{ sessionArg: "-s" }, undefined, "fresh", "arg"],
    [{ sessionArg: "-s" }, "old", "old", undefined],
    [{ sessionArg: "-s", systemPromptWhen: "always" }, "old", "old", "arg"],
    [{ sessionArg: "-s", sessionMode: "existing", systemPromptWhen: "never" }, undefined, undefined, undefined],
    [{ sessionArg: "-s", sessionMode: "none" }, "old", undefined, "arg"],
    [{}, "old", undefined, "arg"],
  ])("with %j and the stored session %s, tells the id %s", (config: any, stored, id, way) => {
    const session = sessionOf(config, stored, "fresh");
    expect([session.id, systemPromptWay({ ...config, systemPromptArg: "-y" }, session)]).toEqual([id, way]);
  });
});

it("bounds the watchdog's share of a turn's time", () => {
  const fresh = [0, 1_000, 500_000, 10_000_000].map((timeoutMs) => silenceLimitMs({}, false, timeoutMs));
  expect([...fresh, silenceLimitMs({}, true, 0)]).toEqual([600_000, 180_000, 400_000, 600_000, 180_000]);
  expect(silenceLimitMs({ reliability: { watchdog: { fresh: { maxMs: 5 } } } }, false, 0)).toBe(5);
});

it("keeps the summary and the newest of a long history", () => {
  const history: any = ["Summary", "old", "x".repeat(20_000), "new"].map((content) => ({ role: "user", content }));
  const prompt = withHistory("Now", history, true);
  expect(prompt).toMatch(/^<conversation_history>\nUser: Summary\n\nx+\n\nUser: new\n<\/conversation_history>\n\nNow$/);
  expect(prompt.length).toBeLessThan(12_400);
});

it("takes an agent's runtime for a model before the shared one, and that before the provider's", () => {
  const at = (id: string) => ({ agentRuntime: { id } });
  const settings: any = {
    models: { providers: { p: { ...at("Provider"), models: [{ id: "row", ...at("pi") }] } } },
    agents: {
      defaults: { models: { "p/m": at("shared") } },
      list: [{ id: "a", models: { "p/m": at("own") } }, { id: "b" }],
    },
  };
  const asked = (agentId: string, id: string) => runtimeAskedFor(settings, agentId, { provider: "p", id });
  expect([asked("a", "m"), asked("b", "m"), asked("b", "row"), asked("b", "other")]).toEqual([
    "own",
    "shared",
    "openclaw",
    "provider",
  ]);
});

it("reads any result of a harness, and takes none without texts for an answer", () =>
  fc.assert(fc.property(fc.anything(), (result) => endingOf(result, undefined, [result]).kind === "failed")));

describe("awkward output", () => {
  it("reads a list of records after a byte order mark", () => {
    expect(read(JSON_OUT, ['\uFEFF[{"session_id":"s"},{"result":"Hi"}]'])).toMatchObject({
      text: "Hi",
      sessionId: "s",
    });
  });

  it("tells all that comes before the limit, though one chunk holds both", () => {
    const line = `${jsonl({ type: "message", role: "assistant", content: "Hi" })}\n`;
    const config = { ...GEMINI, reliability: { outputLimits: { maxTurnRawChars: line.length } } };
    expect(read(config, [line + line])).toMatchObject({ told: [["text", "Hi"]], limit: `${line.length} characters` });
  });

  it("passes over a record that nests too deep to be sent on", () => {
    const deep = `{"type":"tool_use","parameters":${"[".repeat(20_000)}${"]".repeat(20_000)}}`;
    expect(read(GEMINI, [`${deep}\n{"type":"result","result":"Hi"}`])).toMatchObject({ text: "Hi", told: [] });
  });
});
