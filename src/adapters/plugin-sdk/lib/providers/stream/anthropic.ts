/** For providers that speak Anthropic's Messages API, or nearly. */

import type { Open } from "../../../../../domain/contract/values.js";
import { definedFields, isRecord } from "../../../../../domain/data.js";
import { asRecord } from "../../coerce/records.js";
import { normalizeNullableString } from "../../coerce/strings.js";
import type { StreamFn } from "../types.js";
import { blocksOf, createPayloadPatchStreamWrapper, messagesOf } from "./payload-patch.js";

export const isAnthropicOAuthApiKey = (apiKey: unknown): boolean =>
  typeof apiKey === "string" && apiKey.includes("sk-ant-oat");

const isPrefill = (message: Open): boolean =>
  message.role === "assistant" &&
  !message.tool_calls?.length &&
  !blocksOf(message).some(({ type }) => type === "tool_use" || type === "toolCall");

/** A model that thinks refuses a request that ends with the start of its own answer. Gives how many were taken out. */
export const stripTrailingAnthropicAssistantPrefillWhenThinking = (payload: Open): number => {
  if (!isRecord(payload.thinking) || payload.thinking.type === "disabled" || !Array.isArray(payload.messages)) return 0;
  const last = payload.messages.findLastIndex((message: unknown) => !isPrefill(asRecord(message)));
  return payload.messages.splice(last + 1).length;
};

export const createAnthropicThinkingPrefillPayloadWrapper = (
  baseStreamFn: StreamFn | undefined,
  onStripped?: (stripped: number) => void,
  wrapperOptions?: Parameters<typeof createPayloadPatchStreamWrapper>[2],
): StreamFn =>
  createPayloadPatchStreamWrapper(
    baseStreamFn,
    ({ payload }) => {
      const stripped = stripTrailingAnthropicAssistantPrefillWhenThinking(payload);
      if (stripped > 0) onStripped?.(stripped);
    },
    wrapperOptions,
  );

const asFunction = (tool: Open): Open => {
  if (tool.type === "function" && isRecord(tool.function)) return tool;
  const { name, description, strict, input_schema: parameters = { type: "object", properties: {} } } = tool;
  return { type: "function", function: definedFields({ name, description, parameters, strict }) };
};

const asOpenAIChoice = (choice: Open): unknown => {
  if (choice.type === "tool") return { type: "function", function: { name: choice.name } };
  return choice.type === "any" ? "required" : ["auto", "none", "required"].includes(choice.type) ? choice.type : choice;
};

/** For a server that wants tools in OpenAI's form inside an Anthropic request. A model's `compat` may ask for it too. */
export const createAnthropicToolPayloadCompatibilityWrapper = (
  baseStreamFn: StreamFn | undefined,
  modes: { toolSchemaMode?: "openai-functions"; toolChoiceMode?: "openai-string-modes" } = {},
): StreamFn =>
  createPayloadPatchStreamWrapper(baseStreamFn, ({ payload, model }) => {
    if (model.api !== "anthropic-messages") return;
    const both = model.compat?.requiresOpenAiAnthropicToolPayload === true;
    if ((both || modes.toolSchemaMode) && Array.isArray(payload.tools)) payload.tools = payload.tools.map(asFunction);
    if ((both || modes.toolChoiceMode) && payload.tool_choice)
      payload.tool_choice = asOpenAIChoice(payload.tool_choice);
  });

export const createOpenAIAnthropicToolPayloadCompatibilityWrapper = (baseStreamFn: StreamFn | undefined): StreamFn =>
  createAnthropicToolPayloadCompatibilityWrapper(baseStreamFn, {
    toolSchemaMode: "openai-functions",
    toolChoiceMode: "openai-string-modes",
  });

/** Marks an answer as failed, with the reason that the API gave for refusing. */
export const applyAnthropicRefusal = (output: Open, stopDetails: unknown, provider: string): void => {
  const category = normalizeNullableString(asRecord(stopDetails).category);
  const explanation = normalizeNullableString(asRecord(stopDetails).explanation);
  const details = { provider, category, explanation };
  output.stopReason = "error";
  output.errorMessage = `The model refused${category ? ` (${category})` : ""}${explanation ? `: ${explanation}` : "."}`;
  output.diagnostics = [...(output.diagnostics ?? []), { type: "provider_refusal", timestamp: Date.now(), details }];
};

/** Who began a request, and whether it shows images. `nested` is for Anthropic's form, where users carry tool results. */
export const projectCopilotRequestFacts = (
  messages: readonly Open[],
  contentMode: "direct" | "nested",
  hasImages?: boolean,
): { initiator: "user" | "agent"; hasImages: boolean } => {
  const isNested = contentMode === "nested";
  const showsImage = (holder: Open): boolean =>
    blocksOf(holder).some((block) => block.type === "image" || (isNested && showsImage(block)));
  const { role = "user", ...last } = messages.at(-1) ?? {};
  const continues = isNested && blocksOf(last).some(({ type }) => type === "tool_result");
  const shown = messagesOf({ messages }).filter((message) => ["user", "toolResult"].includes(message.role));
  return { initiator: role !== "user" || continues ? "agent" : "user", hasImages: hasImages ?? shown.some(showsImage) };
};
