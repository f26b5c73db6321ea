import type { ErrorObject, Options } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import * as Either from "effect/Either";
import type { JsonSchemaObject } from "../../domain/contract/values.js";
import { copyData, formatPath, type Issue, isRecord, type Path } from "../../domain/data.js";
import type { Validator } from "../../services/ports/schemas.js";

/** A refusal names this many faults at most, however many the input has. */
const MAX_ISSUES = 10;

/** Patterns are meant for Unicode mode, which refuses escapes such as `\_` that many schemas have. */
const regExp = Object.assign(
  (pattern: string): RegExp =>
    Either.getOrElse(
      Either.try(() => new RegExp(pattern, "u")),
      () => new RegExp(pattern),
    ),
  { code: "RegExp" },
);

const OPTIONS: Options = {
  strict: false,
  logger: false,
  allErrors: true,
  ownProperties: true,
  multipleOfPrecision: 9,
  // Compiling a meta-schema costs more than all else at start-up, and a malformed keyword is caught without it.
  meta: false,
  validateSchema: false,
  formats: fullFormats,
  code: { regExp, optimize: false },
};

const pathOf = (pointer: string, value: unknown): Path => {
  let at = value;
  return pointer
    .split("/")
    .slice(1)
    .map((step) => {
      const name = step.replaceAll("~1", "/").replaceAll("~0", "~");
      const key = Array.isArray(at) ? Number(name) : name;
      at = (at as Record<string | number, unknown> | undefined)?.[key];
      return key;
    });
};

const toIssue = ({ instancePath, keyword, params, message = "is not valid" }: ErrorObject, value: unknown): Issue => {
  const path = pathOf(instancePath, value);
  const extra: unknown = params.additionalProperty ?? params.unevaluatedProperty;
  if (keyword === "required") return { path: [...path, params.missingProperty], message: "is required" };
  if (typeof extra === "string") return { path: [...path, extra], message: "is not allowed" };
  const choices: unknown[] | undefined = keyword === "const" ? [params.allowedValue] : params.allowedValues;
  return {
    path,
    message: choices ? `must be ${choices.map((choice) => JSON.stringify(choice)).join(" or ")}` : message,
  };
};

/** The branches of a union each fail at the same path, and read best as one issue. */
const toIssues = (errors: ReadonlyArray<ErrorObject>, value: unknown): ReadonlyArray<Issue> => {
  const telling = errors.filter(({ keyword }) => !["anyOf", "oneOf", "if"].includes(keyword));
  const byPath = new Map<string, Issue>();
  for (const error of telling.length > 0 ? telling : errors) {
    const issue = toIssue(error, value);
    const earlier = byPath.get(formatPath(issue.path));
    if (!earlier && byPath.size === MAX_ISSUES) break;
    if (earlier?.message.includes(issue.message.replace(/^must be /, ""))) continue;
    const joint = /\/(any|one)Of\//.test(error.schemaPath)
      ? `or ${issue.message.replace(/^must be /, "")}`
      : `and ${issue.message}`;
    byPath.set(formatPath(issue.path), earlier ? { ...issue, message: `${earlier.message} ${joint}` } : issue);
  }
  return [...byPath.values()];
};

const DRAFT_04_BOUNDS = { exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" };
const DATA_KEYWORDS = ["const", "default", "enum", "examples"];
const SCHEMA_MAPS = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/** Rewrites, to the same meaning, what schemas in use often have and the engine would refuse. */
const tidy = (schema: unknown, ids: Set<unknown>): void => {
  if (Array.isArray(schema)) for (const member of schema) tidy(member, ids);
  if (!isRecord(schema)) return;
  // Draft-03's `required: true` means nothing in later drafts, nor OpenAPI's `nullable` without a `type`.
  if (typeof schema.required === "boolean") delete schema.required;
  if (schema.type === undefined) delete schema.nullable;
  for (const [flag, bound] of Object.entries(DRAFT_04_BOUNDS)) {
    if (schema[flag] === true) schema[flag] = schema[bound];
    else if (schema[flag] === false) delete schema[flag];
  }
  if (Array.isArray(schema.enum) && schema.enum.length === 0) Object.assign(schema, { enum: undefined, not: {} });
  // TypeBox repeats an `$id` wherever its schema is used.
  if (ids.has(schema.$id)) delete schema.$id;
  else if (schema.$id) ids.add(schema.$id);
  for (const [keyword, value] of Object.entries(schema)) {
    if (DATA_KEYWORDS.includes(keyword)) continue;
    tidy(SCHEMA_MAPS.includes(keyword) && isRecord(value) ? Object.values(value) : value, ids);
  }
};

/** Throws for a schema that cannot be used. */
export const compileJsonSchema = (text: string, useDefaults: boolean): Validator => {
  const jsonSchema = JSON.parse(text) as JsonSchemaObject;
  tidy(jsonSchema, new Set());
  // 2020-12 changed what `items` means. The engine for 2019-09 reads draft-07 as well.
  const is2020 =
    typeof jsonSchema.$schema === "string" ? jsonSchema.$schema.includes("2020-12") : text.includes('"prefixItems"');
  // An engine each, so that two schemas with one `$id` do not meet.
  const ajv = new (is2020 ? Ajv2020 : Ajv2019)({ ...OPTIONS, useDefaults }).removeKeyword("id");
  // `$async` would make every answer a promise, which is truthy.
  const validate = ajv.compile({ ...jsonSchema, $async: false });
  return {
    jsonSchema,
    decodes: false,
    check: (given) => {
      const value = useDefaults ? copyData(given) : given;
      return validate(value) ? Either.right(value) : Either.left(toIssues(validate.errors ?? [], value));
    },
  };
};
