import * as fc from "effect/FastCheck";
import { describe, expect } from "vitest";
import { OutputReader } from "../../../src/domain/agent-runtimes/cli-output.js";
import { fuzz } from "../harness.js";
import { deepJson, mutatedData, mutatedText, oneOf, onWindows } from "../inputs.js";

const RECORDS = [
  { type: "system", session_id: "s-1" },
  { type: "stream_event", event: { delta: { type: "text_delta", text: "Hé😀" } } },
  {
    type: "assistant",
    message: {
      content: [
        { type: "text", text: "Hi" },
        { type: "tool_use", id: "t", name: "ls", input: "DEEP" },
      ],
    },
  },
  { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "t", content: "DEEP" }] } },
  { type: "result", result: "Done", usage: { input_tokens: 3, output_tokens: 1 }, session_id: "--flag" },
  { type: "message", role: "assistant", content: "Hi" },
  { type: "tool_use", tool_id: "t", tool_name: "ls", parameters: "DEEP" },
  { type: "item.completed", item: { type: "agent_message", text: "Hi" }, thread_id: "s-2" },
  { type: "error", error: { message: "No" } },
];

const records = fc.array(mutatedData(oneOf<unknown>(...RECORDS)), { maxLength: 5 });
const valid = fc.oneof(
  records.map((all) => all.map((record) => `${JSON.stringify(record)}\n`).join("")),
  records.map((all) => JSON.stringify(all, null, 1)),
);
const outputs = fc
  .tuple(oneOf("", "Loading...\n"), mutatedText(valid), fc.oneof(oneOf("{}"), oneOf("[]"), oneOf('"ok"'), deepJson))
  .map(([banner, text, deep]) => banner + text.replace('"DEEP"', deep));

const configs = fc.record({
  output: oneOf("jsonl", "json", "text"),
  jsonlDialect: oneOf(undefined, "claude-stream-json", "gemini-stream-json"),
  reliability: oneOf(undefined, undefined, { outputLimits: { maxTurnLines: 2, maxTurnRawChars: 250 } }),
});

const read = (config: any, chunks: ReadonlyArray<string>) => {
  const heard: unknown[] = [];
  const hear = (...event: unknown[]) => void heard.push(event);
  const reader = new OutputReader(config, false, { onDelta: hear, onEvent: hear });
  let limit: string | undefined;
  for (const chunk of chunks) limit ??= reader.push(chunk);
  // All that is heard goes on to clients as JSON.
  return { heard: JSON.stringify(heard), limit, output: limit ? undefined : reader.end() };
};

describe("a CLI backend's output", () => {
  fuzz("reads the same in any chunks and from Windows, and gives no flag as a session's id", {
    inputs: fc.tuple(configs, outputs, fc.array(fc.nat(400))),
    start:
      () =>
      ([config, text, cuts]) => {
        const whole = read(config, [text]);
        const edges = [0, ...cuts.toSorted((a, b) => a - b)];
        expect(
          read(
            config,
            edges.map((from, index) => text.slice(from, edges[index + 1])),
          ),
        ).toEqual(whole);
        expect(whole.output?.sessionId ?? "").not.toMatch(/^[\s-]|\p{Cc}/u);
        if (config.reliability) return;
        const asUnix = (result: unknown) => JSON.stringify(result).replaceAll("\\r\\n", "\\n");
        expect(asUnix(read(config, [onWindows(text)]))).toBe(asUnix(whole));
      },
  });
});
