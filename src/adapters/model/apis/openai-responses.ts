import { createOpenAI } from "@ai-sdk/openai";
import { fromJson, getIn, isText } from "../../../domain/data.js";
import type { ModelApi } from "../../../services/ports/model-apis.js";
import { bearer, effortOf } from "../dialect.js";
import { SDK_SETTINGS } from "../exchange.js";
import { sdkApi } from "../sdk-api.js";

const sdk = createOpenAI(SDK_SETTINGS);

const FEWEST_OUTPUT_TOKENS = 16;

/** The provider is asked to store nothing, so reasoning goes back to it encrypted. */
export const api: ModelApi = sdkApi({
  model: (id) => sdk.responses(id),
  path: (base) => `${base}/responses`,
  authorize: bearer,
  options: (call, usual) => ({
    ...usual,
    maxOutputTokens: usual.maxOutputTokens && Math.max(usual.maxOutputTokens, FEWEST_OUTPUT_TOKENS),
    // Left unsaid, this API makes a schema strict, and each of its optional parameters required.
    tools: usual.tools?.map((tool) => ({ ...tool, strict: false })),
    providerOptions: {
      openai: {
        store: false,
        strictJsonSchema: false,
        forceReasoning: call.route.declared.reasoning || undefined,
        reasoningEffort: effortOf(call),
        reasoningSummary: call.request.thinking && "auto",
        systemMessageMode: call.route.compat.supportsDeveloperRole === false ? "system" : undefined,
      },
    },
  }),
  hasImageResults: true,
  signatures: {
    read: ({ openai: { itemId: id, reasoningEncryptedContent: encrypted_content } = {} }) =>
      encrypted_content
        ? { thinkingSignature: JSON.stringify({ type: "reasoning", id, encrypted_content }) }
        : undefined,
    write: ({ thinkingSignature }) => {
      const item = fromJson(thinkingSignature ?? "");
      const [itemId, reasoningEncryptedContent] = [getIn(item, ["id"]), getIn(item, ["encrypted_content"])];
      return isText(itemId) && isText(reasoningEncryptedContent)
        ? { openai: { itemId, reasoningEncryptedContent } }
        : undefined;
    },
  },
});
