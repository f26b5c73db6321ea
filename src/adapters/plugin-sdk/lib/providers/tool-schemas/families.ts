import { isDeepStrictEqual } from "node:util";
import type { Open } from "../../../../../domain/contract/values.js";
import { cleanSchemaForDeepSeek, DEEPSEEK_UNSUPPORTED_SCHEMA_KEYWORDS } from "./deepseek.js";
import { cleanSchemaForGemini, GEMINI_UNSUPPORTED_SCHEMA_KEYWORDS } from "./gemini.js";
import { cleanSchemaForLlamacppGbnf, findLlamacppGbnfSchemaViolations } from "./llamacpp.js";
import { cleanSchemaForOpenAI, isStrictOpenAIRoute } from "./openai.js";
import { findUnsupportedSchemaKeywords } from "./walk.js";

type Tool = Open<{ name: string; parameters?: unknown }>;
type ToolContext = Open<{ tools: Tool[] }>;

interface ToolCompatHooks {
  /** The tools, with schemas that the API accepts. A tool that needs no change is the same object. */
  normalizeToolSchemas(ctx: ToolContext): Tool[];
  /** Where each tool's schema has something that the API refuses. */
  inspectToolSchemas(ctx: ToolContext): { toolName: string; toolIndex: number; violations: string[] }[];
}

const family = (rules: {
  clean(schema: unknown): unknown;
  findViolations?(schema: unknown, path: string): string[];
  appliesTo?(ctx: ToolContext): boolean;
}): ToolCompatHooks => ({
  normalizeToolSchemas: (ctx) =>
    rules.appliesTo?.(ctx) === false
      ? ctx.tools
      : ctx.tools.map((tool) => {
          const parameters = rules.clean(tool.parameters);
          return isDeepStrictEqual(parameters, tool.parameters) ? tool : { ...tool, parameters };
        }),
  inspectToolSchemas: (ctx) =>
    ctx.tools.flatMap((tool, toolIndex) => {
      const violations = rules.findViolations?.(tool.parameters, `${tool.name}.parameters`) ?? [];
      return violations.length > 0 ? { toolName: tool.name, toolIndex, violations } : [];
    }),
});

const FAMILIES = {
  deepseek: family({
    clean: cleanSchemaForDeepSeek,
    findViolations: (schema, path) => findUnsupportedSchemaKeywords(schema, path, DEEPSEEK_UNSUPPORTED_SCHEMA_KEYWORDS),
  }),
  gemini: family({
    clean: cleanSchemaForGemini,
    findViolations: (schema, path) => findUnsupportedSchemaKeywords(schema, path, GEMINI_UNSUPPORTED_SCHEMA_KEYWORDS),
  }),
  "llamacpp-gbnf": family({ clean: cleanSchemaForLlamacppGbnf, findViolations: findLlamacppGbnfSchemaViolations }),
  // A schema that is still not strict can be sent as a non-strict tool, so there is nothing to report.
  openai: family({ clean: cleanSchemaForOpenAI, appliesTo: isStrictOpenAIRoute }),
};

export type ProviderToolCompatFamily = keyof typeof FAMILIES;

/** The tool schema hooks of a family of APIs, to spread into a provider. */
export const buildProviderToolCompatFamilyHooks = (name: ProviderToolCompatFamily): ToolCompatHooks => {
  if (Object.hasOwn(FAMILIES, name)) return { ...FAMILIES[name] };
  throw new Error(`"${name}" is not a tool compatibility family. Use one of: ${Object.keys(FAMILIES).join(", ")}.`);
};

export const normalizeDeepSeekToolSchemas = FAMILIES.deepseek.normalizeToolSchemas;
export const inspectDeepSeekToolSchemas = FAMILIES.deepseek.inspectToolSchemas;
export const normalizeGeminiToolSchemas = FAMILIES.gemini.normalizeToolSchemas;
export const inspectGeminiToolSchemas = FAMILIES.gemini.inspectToolSchemas;
export const normalizeLlamacppGbnfToolSchemas = FAMILIES["llamacpp-gbnf"].normalizeToolSchemas;
export const inspectLlamacppGbnfToolSchemas = FAMILIES["llamacpp-gbnf"].inspectToolSchemas;
export const normalizeOpenAIToolSchemas = FAMILIES.openai.normalizeToolSchemas;
export const inspectOpenAIToolSchemas = FAMILIES.openai.inspectToolSchemas;
