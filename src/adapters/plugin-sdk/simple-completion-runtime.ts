export {
  completeWithPreparedSimpleCompletionModel,
  extractAssistantText,
  prepareSimpleCompletionModel,
  prepareSimpleCompletionModelForAgent,
} from "./lib/llm/prepared.js";
