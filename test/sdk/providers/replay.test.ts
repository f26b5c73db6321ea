import { expect, it } from "vitest";
import { buildProviderReplayFamilyHooks } from "../../../src/adapters/plugin-sdk/provider-model-shared.js";

const policy = (family, ctx, options = {}) =>
  buildProviderReplayFamilyHooks({ family, ...options }).buildReplayPolicy(ctx);
const ids = { sanitizeToolCallIds: true, toolCallIdMode: "strict" };
const turns = (on) => ({ applyAssistantFirstOrderingFix: on, validateGeminiTurns: on, validateAnthropicTurns: on });
const signatures = { sanitizeThoughtSignatures: { allowBase64Only: true, includeCamelCase: true } };
const repairs = {
  ...ids,
  sanitizeMode: "full",
  appendOnlyRuntimeContext: false,
  repairToolUseResultPairing: true,
  allowSyntheticToolResults: true,
};
const anthropic = { ...repairs, preserveSignatures: true, validateAnthropicTurns: true };
const completions = { modelApi: "openai-completions" };
const oldClaude = { modelApi: "anthropic-messages", modelId: "claude-sonnet-4-5" };

it.each([
  ["openai-compatible", completions, {}, { ...ids, ...turns(true), dropReasoningFromHistory: true }],
  ["openai-compatible", completions, { sanitizeToolCallIds: false, dropReasoningFromHistory: false }, turns(true)],
  [
    "openai-compatible",
    { modelApi: "openai-responses" },
    { duplicateToolCallIdStyle: "openai" },
    { ...ids, ...turns(false), duplicateToolCallIdStyle: "openai", allowSyntheticToolResults: true },
  ],
  ["openai-compatible", oldClaude, {}, undefined],
  ["anthropic-by-model", oldClaude, {}, { ...anthropic, dropThinkingBlocks: true }],
  ["native-anthropic-by-model", { modelId: "other" }, {}, { ...anthropic, preserveNativeAnthropicToolUseIds: true }],
  ["google-gemini", {}, {}, { ...repairs, ...signatures, ...turns(true), validateAnthropicTurns: false }],
  ["passthrough-gemini", { modelId: "google/Gemini-3" }, {}, { ...turns(false), ...signatures }],
  ["passthrough-gemini", { modelId: "other" }, {}, turns(false)],
  ["hybrid-anthropic-openai", oldClaude, {}, anthropic],
  [
    "hybrid-anthropic-openai",
    oldClaude,
    { anthropicModelDropThinkingBlocks: true },
    { ...anthropic, dropThinkingBlocks: true },
  ],
  ["hybrid-anthropic-openai", completions, {}, { ...ids, ...turns(true), dropReasoningFromHistory: true }],
])("%s has a policy for %j with %j", (family, ctx, options, expected) => {
  expect(policy(family, ctx, options)).toStrictEqual(expected);
});

it.each([
  [{ modelId: "us.anthropic.claude-opus-4-6-v1:0" }, {}],
  [{ modelId: "claude-opus-4-50" }, { dropThinkingBlocks: true }],
  [{ modelId: "Claude Opus 5.5" }, { appendOnlyRuntimeContext: true }],
  [{ modelId: "prod", model: { params: { canonicalModelId: "claude-haiku-4-5" } } }, { dropThinkingBlocks: true }],
])("knows how %j treats earlier thinking", (ctx, extra) => {
  expect(policy("anthropic-by-model", ctx)).toStrictEqual({ ...anthropic, ...extra });
});

it("opens a Gemini history with a user's turn, and notes that once", () => {
  const hooks: any = buildProviderReplayFamilyHooks({ family: "google-gemini" });
  const entries: object[] = [];
  const sessionState = {
    getCustomEntries: () => entries,
    appendCustomEntry: (customType) => entries.push({ customType }),
  };
  const roles = (role) => hooks.sanitizeReplayHistory({ messages: [{ role }], sessionState }).map(({ role }) => role);
  expect(["assistant", "assistant", "user"].map(roles)).toEqual([
    ["user", "assistant"],
    ["user", "assistant"],
    ["user"],
  ]);
  expect(entries).toEqual([{ customType: "google-turn-ordering-bootstrap" }]);
  expect(hooks.resolveReasoningOutputMode()).toBe("tagged");
});

it("lists the families when given another", () => {
  expect(() => policy("constructor", {})).toThrow("openai-compatible, anthropic-by-model");
});
