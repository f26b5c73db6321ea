export { DEEPSEEK_UNSUPPORTED_SCHEMA_KEYWORDS } from "./lib/providers/tool-schemas/deepseek.js";
export * from "./lib/providers/tool-schemas/families.js";
export { cleanSchemaForGemini, GEMINI_UNSUPPORTED_SCHEMA_KEYWORDS } from "./lib/providers/tool-schemas/gemini.js";
export { cleanSchemaForLlamacppGbnf, findLlamacppGbnfSchemaViolations } from "./lib/providers/tool-schemas/llamacpp.js";
export {
  cleanSchemaForOpenAI as normalizeOpenAIStrictCompatSchema,
  findOpenAIStrictSchemaViolations,
} from "./lib/providers/tool-schemas/openai.js";
export { findUnsupportedSchemaKeywords, stripUnsupportedSchemaKeywords } from "./lib/providers/tool-schemas/walk.js";
