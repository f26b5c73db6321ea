import { expect, it } from "vitest";
import {
  composeProviderStreamWrappers,
  createDeepSeekV4OpenAICompatibleThinkingWrapper,
  createPayloadPatchStreamWrapper,
} from "../../../src/adapters/plugin-sdk/provider-stream-shared.js";

const request = () => ({
  reasoning_effort: "low",
  messages: [{ role: "user" }, { role: "assistant" }, { role: "assistant", reasoning_content: "why" }],
});

/** Answers with the body that it would send. */
const baseStreamFn = (_model, _context, options?) => {
  const payload = request();
  return options?.onPayload?.(payload) ?? payload;
};

const send = (thinkingLevel, more = {}) =>
  createDeepSeekV4OpenAICompatibleThinkingWrapper({
    baseStreamFn,
    thinkingLevel,
    shouldPatchModel: () => true,
    ...more,
  })?.({}, {});

it.each([
  [undefined, "high"],
  ["low", "high"],
  ["xhigh", "max"],
  ["max", "max"],
])("thinks at %s with the effort %s, and gives every reply its reasoning", (level, effort) => {
  expect(send(level)).toEqual({
    thinking: { type: "enabled" },
    reasoning_effort: effort,
    messages: [
      { role: "user" },
      { role: "assistant", reasoning_content: "" },
      { role: "assistant", reasoning_content: "why" },
    ],
  });
});

it.each(["off", "none"])("strips all reasoning at %s", (level) => {
  expect(send(level)).toEqual({
    thinking: { type: "disabled" },
    messages: [{ role: "user" }, { role: "assistant" }, { role: "assistant" }],
  });
});

it("lets the plugin choose the models, the effort and the replies", () => {
  expect(send("high", { shouldPatchModel: () => false })).toEqual(request());
  const own = { resolveReasoningEffort: (level) => level, shouldBackfillAssistantReasoningContent: () => false };
  expect(send("low", own)).toEqual({ ...request(), thinking: { type: "enabled" } });
  expect(send("low", { baseStreamFn: undefined })).toBeUndefined();
});

it("patches from the innermost wrapper out, before the caller sees the body", () => {
  const append = (mark) => (stream) =>
    createPayloadPatchStreamWrapper(stream, ({ payload }) => {
      payload.reasoning_effort += mark;
    });
  const stream = composeProviderStreamWrappers(baseStreamFn, append("1"), false, append("2"));
  expect(stream?.({}, {}, { onPayload: (payload) => payload.reasoning_effort })).toBe("low12");
});

it("wraps the host's stream when it is given none, and says so outside a host", () => {
  expect(() => createPayloadPatchStreamWrapper(undefined, () => {})({}, {})).toThrow(
    expect.objectContaining({ code: "sdk_no_host" }),
  );
});
