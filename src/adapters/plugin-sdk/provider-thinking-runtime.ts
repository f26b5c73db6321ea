export {
  isGoogleGemini3FlashModel,
  isGoogleGemini3ProModel,
  isGoogleGemini3ThinkingLevelModel,
} from "./lib/providers/models/gemini.js";
export { resolveEffortThinkingProfile } from "./lib/providers/models/thinking.js";
