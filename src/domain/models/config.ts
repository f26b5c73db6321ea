import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import { definedFields, formatIssues, getIn, isRecord, type Path } from "../data.js";
import { decode, recordOf, Strings, section, wholeNumber } from "../decode.js";
import { ModelError } from "./model.js";

/** The config's keys about models. Each part is read alone and on demand, so a bad one harms only what needs it. */

const tokens = wholeNumber(1, 1_000_000_000);

/** Other keys are let through, for the wire format or the plugin that knows them. */
export const Params = Schema.extend(
  recordOf(Schema.Unknown),
  section({
    temperature: Schema.Number,
    topP: Schema.Number,
    maxTokens: tokens,
    cacheRetention: Schema.Literal("none", "short", "long"),
    extra_body: recordOf(Schema.Unknown),
  }),
);

export type Params = typeof Params.Type;

const Compat = section({
  supportsTools: Schema.Boolean,
  supportsTemperature: Schema.Boolean,
  supportsDeveloperRole: Schema.Boolean,
  supportsReasoningEffort: Schema.Boolean,
  supportsUsageInStreaming: Schema.Boolean,
  reasoningEffortMap: recordOf(Schema.String),
  maxTokensField: Schema.Literal("max_tokens", "max_completion_tokens"),
  requiresStringContent: Schema.Boolean,
  requiresToolResultName: Schema.Boolean,
  requiresAssistantAfterToolResult: Schema.Boolean,
  requiresThinkingAsText: Schema.Boolean,
  requiresMistralToolIds: Schema.Boolean,
});

export type Compat = typeof Compat.Type;

/** What a provider may set for all of its models. */
const inherited = {
  api: Schema.String,
  baseUrl: Schema.String,
  contextWindow: tokens,
  contextTokens: tokens,
  maxTokens: tokens,
  headers: recordOf(Schema.Unknown),
  params: Params,
};

export const ProviderConfig = section({
  ...inherited,
  apiKey: Schema.Unknown,
  authHeader: Schema.Boolean,
  timeoutSeconds: wholeNumber(1, 2_000_000),
  maxRetries: wholeNumber(0, 10),
  models: Schema.Array(Schema.Unknown),
});

export type ProviderConfig = typeof ProviderConfig.Type;

const price = Schema.Number;

export const ModelConfig = section({
  ...inherited,
  name: Schema.String,
  reasoning: Schema.Boolean,
  input: Strings,
  cost: section({ input: price, output: price, cacheRead: price, cacheWrite: price }),
  compat: Compat,
});

export type ModelConfig = typeof ModelConfig.Type;

/** `agents.defaults.model`, and an agent's own. */
export const Selection = Schema.Union(Schema.String, section({ primary: Schema.String, fallbacks: Strings }));

/** `agents.defaults.models["provider/model"]`. */
export const ModelEntry = section({ alias: Schema.String, params: Params });

export const invalidConfig = (message: string): ModelError =>
  new ModelError({ code: "model_config_invalid", message: `${message}.`, fix: "Mend that key in the config." });

/** What stands at `path` in `root`, if anything does. */
export const readAt = <A, I>(
  schema: Schema.Schema<A, I>,
  root: unknown,
  path: Path,
): Either.Either<A | undefined, ModelError> => {
  const value = getIn(root, path);
  if (value === undefined) return Either.right(undefined);
  return Either.mapLeft(decode(schema, value), (issues) => invalidConfig(formatIssues(issues, path)));
};

const without = (value: unknown, [key, ...rest]: Path): unknown => {
  if (!isRecord(value) || key === undefined) return undefined;
  const { [key]: member, ...others } = value;
  const kept = without(member, rest);
  return kept === undefined ? others : { ...others, [key]: kept };
};

/** For what a plugin gives: a member that cannot be read is as good as absent, and costs the others nothing. */
export const usablePart = <A extends object>(schema: Schema.Schema<A>, given: unknown): Partial<A> => {
  const value: unknown = isRecord(given) ? definedFields(given) : {};
  return decode(schema, value).pipe(
    Either.orElse((issues) =>
      decode(
        schema,
        issues.reduce((rest, { path }) => without(rest, path), value),
      ),
    ),
    Either.getOrElse(() => ({})),
  );
};
