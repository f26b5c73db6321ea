/** Checking a config value against nothing, a zod schema or a JSON Schema. Plugin and channel schemas both use these. */
import type { ErrorObject, ValidateFunction } from "ajv";
import type { JsonSchemaObject, Untyped } from "../../../../domain/contract/values.js";
import { copyData, isRecord } from "../../../../domain/data.js";

export interface ConfigIssue {
  path: (string | number)[];
  message: string;
}

export type Parsed = { success: true; data: unknown } | { success: false; issues: ConfigIssue[] };

export type Parser = (value: unknown) => Parsed;

/** What we use of a zod schema. The plugin brings its own zod, of any version. */
export interface ZodSchemaLike {
  safeParse(
    value: unknown,
  ):
    | { success: true; data: unknown }
    | { success: false; error: { issues: ReadonlyArray<{ path: ReadonlyArray<PropertyKey>; message: string }> } };
  toJSONSchema?(options: Untyped): object;
}

export const emptyJsonSchema = (): JsonSchemaObject => ({
  type: "object",
  additionalProperties: false,
  properties: {},
});

export const parseEmpty: Parser = (value) =>
  value === undefined || (isRecord(value) && Object.keys(value).length === 0)
    ? { success: true, data: value }
    : { success: false, issues: [{ path: [], message: "takes no settings: leave it out, or give an empty object" }] };

export const zodParser =
  (schema: ZodSchemaLike): Parser =>
  (value) => {
    const result = schema.safeParse(value);
    if (result.success) return { success: true, data: result.data };
    const issues = result.error.issues.map((issue) => ({
      ...issue,
      path: issue.path.filter((key) => typeof key !== "symbol"),
    }));
    return { success: false, issues };
  };

/** A zod schema that cannot describe itself (zod 3, zod/mini) is published as any object. It still checks values. */
export const zodJsonSchema = (schema: ZodSchemaLike, io: "input" | "output"): JsonSchemaObject =>
  schema.toJSONSchema
    ? { ...schema.toJSONSchema({ target: "draft-07", io, unrepresentable: "any" }) }
    : { type: "object", additionalProperties: true };

/** Every plugin imports this file and few check a value with it, so ajv, and Node, are needed only then. */
const compile = (schema: object): ValidateFunction => {
  const { createRequire } = process.getBuiltinModule("module");
  const { Ajv }: typeof import("ajv") = createRequire(import.meta.url)("ajv");
  const formats = { uri: (text: string) => URL.canParse(text) };
  return new Ajv({
    allErrors: true,
    useDefaults: true,
    strict: false,
    validateSchema: false,
    logger: false,
    formats,
  }).compile(schema);
};

const toIssue = ({ instancePath, params, message = "is not valid" }: ErrorObject): ConfigIssue => {
  const path = instancePath
    .split("/")
    .slice(1)
    .map((key) => (/^(0|[1-9]\d*)$/.test(key) ? Number(key) : key.replaceAll("~1", "/").replaceAll("~0", "~")));
  if (params.missingProperty) path.push(params.missingProperty);
  const detail = params.additionalProperty ?? params.allowedValues;
  return { path, message: detail === undefined ? message : `${message}: ${JSON.stringify(detail)}` };
};

/** Fills in defaults, on a copy. Of the string formats only `uri` is enforced. */
export const jsonSchemaParser = (schema: object): Parser => {
  let validate: ValidateFunction | undefined;
  return (value) => {
    validate ??= compile(schema);
    const data = copyData(value);
    return validate(data) ? { success: true, data } : { success: false, issues: (validate.errors ?? []).map(toIssue) };
  };
};
