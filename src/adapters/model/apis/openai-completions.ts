import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { ApiCall } from "../../../domain/models/call.js";
import type { ModelApi } from "../../../services/model-apis.js";
import { bearer, effortOf, STAND_IN } from "../dialect.js";
import { sdkApi } from "../sdk-api.js";

interface WireMessage {
  readonly role: string;
  readonly content: string | null | ReadonlyArray<{ readonly text?: string }>;
  readonly tool_call_id?: string;
}

/** Many servers take only a string, so a list is kept only for the sake of an image. */
const adapted = (message: WireMessage, { route: { compat }, request }: ApiCall): object => {
  const { role, content } = message;
  if (role === "system" && compat.supportsDeveloperRole) return { ...message, role: "developer" };
  if (role === "tool" && compat.requiresToolResultName) {
    const result = request.messages.find((it) => it.role === "toolResult" && it.toolCallId === message.tool_call_id);
    return { ...message, name: result?.role === "toolResult" ? result.toolName : undefined };
  }
  if (typeof content === "string") return message;
  if (content === null) return compat.requiresStringContent ? { ...message, content: "" } : message;
  const texts = content.flatMap(({ text }) => text ?? []);
  return texts.length === content.length || compat.requiresStringContent
    ? { ...message, content: texts.join("\n") }
    : message;
};

export const api: ModelApi = sdkApi({
  model: (call, fetch) => {
    const { compat, model, provider } = call.route;
    const limit = compat.maxTokensField ?? (provider.isVendor ? "max_completion_tokens" : "max_tokens");
    return createOpenAICompatible({
      ...STAND_IN,
      fetch,
      name: "chela",
      supportsStructuredOutputs: true,
      includeUsage: compat.supportsUsageInStreaming !== false,
      transformRequestBody: ({ max_tokens, messages, ...body }) => ({
        ...body,
        messages: (messages as WireMessage[]).map((message) => adapted(message, call)),
        reasoning_effort: effortOf(call),
        [limit]: max_tokens,
      }),
    }).chatModel(model.id);
  },
  path: (base) => `${base}/chat/completions`,
  authorize: bearer,
  options: ({ request }, usual) =>
    request.json ? { ...usual, providerOptions: { chela: { strictJsonSchema: false } } } : usual,
  hasImageResults: false,
});
