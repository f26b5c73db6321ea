export { AssistantMessageEventStream, createAssistantMessageEventStream } from "../../domain/contract/event-stream.js";
export { complete, completeSimple, stream, streamSimple } from "./lib/llm/calls.js";
export { sanitizeSurrogates, transformMessages } from "./lib/llm/messages.js";
export { createToolArgumentPreviewSchedule, parseStreamingJson } from "./lib/llm/partial-json.js";
export {
  adjustMaxTokensForThinking,
  buildBaseOptions,
  calculateCost,
  clampReasoning,
  clampThinkingLevel,
  getEnvApiKey,
} from "./lib/llm/settings.js";
