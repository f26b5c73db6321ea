import type { OpenClawPluginConfigSchema } from "../../../../domain/contract/api.js";
import type { JsonSchemaObject } from "../../../../domain/contract/values.js";
import { isRecord } from "../../../../domain/data.js";
import {
  emptyJsonSchema,
  jsonSchemaParser,
  type Parser,
  parseEmpty,
  type ZodSchemaLike,
  zodJsonSchema,
  zodParser,
} from "./parsers.js";

type Options = Pick<OpenClawPluginConfigSchema, "uiHints" | "safeParse">;

type Built = OpenClawPluginConfigSchema & Required<Pick<OpenClawPluginConfigSchema, "safeParse" | "jsonSchema">>;

const saysNothing = (keyword: string, value: unknown): boolean =>
  (keyword === "$schema" && typeof value === "string") ||
  (keyword === "required" && Array.isArray(value) && value.length === 0) ||
  (keyword === "propertyNames" && isRecord(value) && value.type === "string" && Object.keys(value).length === 1);

/** Drops the keywords that generators add and that constrain nothing, so that the schema equals a manifest's. */
const tidy = (node: unknown): unknown => {
  if (Array.isArray(node)) return node.map(tidy);
  if (!isRecord(node)) return node;
  const kept = Object.entries(node).filter(([keyword, value]) => !saysNothing(keyword, value));
  const isData = (keyword: string): boolean => ["default", "const", "enum", "examples"].includes(keyword);
  return Object.fromEntries(kept.map(([keyword, value]) => [keyword, isData(keyword) ? value : tidy(value)]));
};

const build = (schema: object, parse: Parser, options: Options = {}): Built => ({
  safeParse:
    options.safeParse ??
    ((value) => {
      const result = parse(value);
      if (result.success) return result;
      return { success: false, error: { issues: result.issues.map(({ path, message }) => ({ path, message })) } };
    }),
  ...(options.uiHints && { uiHints: options.uiHints }),
  jsonSchema: tidy(schema) as JsonSchemaObject,
});

/** For a plugin that has no settings. */
export const emptyPluginConfigSchema = (): Built => build(emptyJsonSchema(), parseEmpty);

/** From a zod schema. */
export const buildPluginConfigSchema = (schema: ZodSchemaLike, options?: Options): Built =>
  build(zodJsonSchema(schema, "input"), zodParser(schema), options);

/** From JSON Schema or TypeBox. Each result keeps its own compiled validator, so `cacheKey` is not needed. */
export const buildJsonPluginConfigSchema = (schema: object, options?: Options & { cacheKey?: string }): Built =>
  build(schema, jsonSchemaParser(schema), options);
