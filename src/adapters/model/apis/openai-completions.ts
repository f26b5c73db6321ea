import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Compat } from "../../../domain/models/config.js";
import type { ModelApi } from "../../../services/ports/model-apis.js";
import { bearer, effortOf } from "../dialect.js";
import { SDK_SETTINGS } from "../exchange.js";
import { sdkApi } from "../sdk-api.js";

interface WireMessage {
  readonly role: string;
  readonly content: string | null | ReadonlyArray<{ readonly text?: string }>;
  readonly tool_call_id?: string;
  readonly tool_calls?: ReadonlyArray<{ readonly id: string; readonly function: { readonly name: string } }>;
}

/** Many servers take only a string, so a list is kept only for the sake of an image. */
const adapted = (message: WireMessage, all: ReadonlyArray<WireMessage>, compat: Compat): object => {
  const { role, content } = message;
  if (role === "system" && compat.supportsDeveloperRole) return { ...message, role: "developer" };
  if (role === "tool" && compat.requiresToolResultName) {
    const call = all.flatMap(({ tool_calls = [] }) => tool_calls).find(({ id }) => id === message.tool_call_id);
    return { ...message, name: call?.function.name };
  }
  if (typeof content === "string") return message;
  if (content === null) return compat.requiresStringContent ? { ...message, content: "" } : message;
  const texts = content.flatMap(({ text }) => text ?? []);
  return texts.length === content.length || compat.requiresStringContent
    ? { ...message, content: texts.join("\n") }
    : message;
};

/** Each instance builds schemas of its own, so one serves all models. A call's own options reach it in the body. */
const model = createOpenAICompatible({
  ...SDK_SETTINGS,
  name: "chela",
  supportsStructuredOutputs: true,
  transformRequestBody: ({ compat, max_tokens, messages, ...body }) => ({
    ...body,
    messages: messages.map((message: WireMessage) => adapted(message, messages, compat)),
    stream_options: compat.supportsUsageInStreaming === false ? undefined : { include_usage: true },
    [compat.maxTokensField]: max_tokens,
  }),
}).chatModel("");

export const api: ModelApi = sdkApi({
  model: () => model,
  path: (base) => `${base}/chat/completions`,
  authorize: bearer,
  options: (call, usual) => {
    const { route } = call;
    const compat = {
      maxTokensField: route.provider.isVendor ? "max_completion_tokens" : "max_tokens",
      ...route.compat,
    };
    const own = { model: route.model.id, compat, reasoningEffort: effortOf(call), strictJsonSchema: false };
    return { ...usual, providerOptions: { chela: own } };
  },
  hasImageResults: false,
});
