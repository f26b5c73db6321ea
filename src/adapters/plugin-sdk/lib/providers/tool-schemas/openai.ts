import type { Open } from "../../../../../domain/contract/values.js";
import { isRecord } from "../../../../../domain/data.js";
import { normalizeLowercaseStringOrEmpty } from "../../coerce/strings.js";
import { mapSubschemas, type Schema } from "./walk.js";

const OPENAI = /^https:\/\/api\.openai\.com(?:\/v1)?\/?$/;
const CHATGPT = /^https:\/\/chatgpt\.com\/backend-api(?:\/|$)/;

/** Only OpenAI's own Responses endpoints hold tools to its strict rules. */
export const isStrictOpenAIRoute = (ctx: Open): boolean => {
  if (normalizeLowercaseStringOrEmpty(ctx.model?.provider ?? ctx.provider) !== "openai") return false;
  const api = normalizeLowercaseStringOrEmpty(ctx.model?.api ?? ctx.modelApi);
  const baseUrl = normalizeLowercaseStringOrEmpty(ctx.model?.baseUrl);
  const isOpenAI = !baseUrl || OPENAI.test(baseUrl);
  if (api === "openai-responses") return isOpenAI;
  return api === "openai-chatgpt-responses" && (isOpenAI || CHATGPT.test(baseUrl));
};

const impliedType = (schema: Schema): string | undefined => {
  if (isRecord(schema.properties) || Array.isArray(schema.required)) return "object";
  return "items" in schema ? "array" : undefined;
};

const complete = (written: Schema): Schema => {
  const schema = mapSubschemas(written, complete);
  const type = "type" in schema ? undefined : impliedType(schema);
  if (type) schema.type = type;
  if (schema.type !== "object") return schema;
  if (!("properties" in schema)) schema.properties = {};
  // An object that has properties is left open: closing it would make its optional properties invalid.
  if (!isRecord(schema.properties) || Object.keys(schema.properties).length > 0) return schema;
  return { additionalProperties: false, ...schema, required: Array.isArray(schema.required) ? schema.required : [] };
};

/** Spells out implied types, and closes objects that have no properties. An empty schema is such an object. */
export const cleanSchemaForOpenAI = (schema: unknown): unknown => {
  const root = schema ?? {};
  if (!isRecord(root)) return root;
  return complete(Object.keys(root).length > 0 ? root : { type: "object" });
};

/** Where a schema falls short of strict mode, which wants closed objects, every property required, and no unions. */
export const findOpenAIStrictSchemaViolations = (
  schema: unknown,
  path: string,
  options?: { requireObjectRoot?: boolean },
): string[] => {
  if (!isRecord(schema)) return options?.requireObjectRoot ? [`${path}.type`] : [];
  const { required, properties } = schema;
  const faults = ["anyOf", "oneOf", "allOf", "type"].filter((keyword) => Array.isArray(schema[keyword]));
  if (schema.type === "object") {
    if (schema.additionalProperties !== false) faults.push("additionalProperties");
    const names = Object.keys(isRecord(properties) ? properties : {});
    if (!Array.isArray(required)) faults.push("required");
    else faults.push(...names.filter((name) => !required.includes(name)).map((name) => `required.${name}`));
  }
  const found = faults.map((fault) => `${path}.${fault}`);
  mapSubschemas(schema, (child, step) => found.push(...findOpenAIStrictSchemaViolations(child, path + step)));
  return found;
};
