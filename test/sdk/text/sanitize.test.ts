import { expect, it } from "vitest";
import { sanitizeForPlainText } from "../../../src/adapters/plugin-sdk/lib/text/sanitize/plain-text.js";
import {
  sanitizeAssistantVisibleText,
  sanitizeTerminalText,
  tokenizeHtmlTags,
} from "../../../src/adapters/plugin-sdk/text-chunking.js";
import { chunkMarkdownTextWithMode } from "../../../src/domain/messaging/chunks.js";
import { parseReplyDirectives } from "../../../src/domain/messaging/directives.js";

it.each([
  ["<think>a<think>b</think>c</think>d", "d"],
  ["hidden</think>shown", "shown"],
  ["shown <thinking>cut off", "shown"],
  ["<think>all there is", "all there is"],
  ["<think>a stray fence\n```\n</think>shown", "shown"],
  ["<final>a</final><relevant-memories>m</relevant-memories>", "a"],
  ['a<tool_call>{"name":"x"}</tool_call>b<tool_call>{"na', "ab"],
  ['a\n<function_calls><invoke name="x"></invoke></function_calls>', "a"],
  ['a\n[Tool Call: x (ID: 1)]\nArguments: {\n  "a": 1\n}\nb', "a\nb"],
  ["a<|im_end|>b", "a b"],
])("shows a reader %j as %j", (answer, shown) => {
  expect(sanitizeAssistantVisibleText(answer)).toBe(shown);
});

it.each(["Use <tool_call> and </tool_call> tags", "`<think>x</think>`", "```\n<|im_end|>\n```", "a < b > c"])(
  "keeps %j",
  (text) => {
    expect(sanitizeAssistantVisibleText(text)).toBe(text);
  },
);

it("turns HTML into light marks, also where removing one tag makes another", () => {
  expect(sanitizeForPlainText("<b>a</b><br><i></i>`<b>` <a@b.c> <https://a.example>")).toBe(
    "*a*\n`<b>` <a@b.c> https://a.example",
  );
  expect(sanitizeForPlainText("<b>a</b>", { style: "markdown" })).toBe("**a**");
  expect(sanitizeForPlainText("<<<x>y>script>a<system-reminder>r</system-reminder>")).toBe("a");
});

it("makes one harmless line for a terminal", () => {
  expect(sanitizeTerminalText("a\x1b[2J\x1b]0;title\x07\nb\x07")).toBe("a\\nb");
});

// A rule that is quadratic on one of these would not finish.
it.each([" ", "\n ", "<", "<a ", "<!--", "` ``", "[[reply_to:", "(", "<think>", "<|", "[Tool Call: "])(
  "gets through a flood of %j",
  (unit) => {
    const text = `start [[audio_as_voice]] <${unit.repeat(200_000 / unit.length)}`;
    const results = [
      sanitizeAssistantVisibleText(text),
      sanitizeForPlainText(text),
      parseReplyDirectives(text).text,
      chunkMarkdownTextWithMode(text, 50, "newline")[0],
    ];
    expect(results.map((result) => result?.slice(0, 5))).toEqual(Array(4).fill("start"));
    expect([...tokenizeHtmlTags(text)].length > 0).toBe(unit === "<think>");
  },
);
