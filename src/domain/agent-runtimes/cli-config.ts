import * as Schema from "effect/Schema";
import { CLI_FRESH_WATCHDOG_DEFAULTS, CLI_RESUME_WATCHDOG_DEFAULTS } from "../contract/cli-watchdogs.js";
import { childrenOf, isRecord } from "../data.js";
import { recordOf, Strings, section, wholeNumber } from "../decode.js";

const Format = Schema.Literal("json", "jsonl", "text");
const Amount = wholeNumber(1, 2 ** 31 - 1);

const Watchdog = section({
  noOutputTimeoutMs: Amount,
  noOutputTimeoutRatio: Schema.Number.pipe(Schema.between(0, 1)),
  minMs: Amount,
  maxMs: Amount,
});

export const CliConfig = section({
  command: Schema.String,
  args: Strings,
  resumeArgs: Strings,
  output: Format,
  resumeOutput: Format,
  jsonlDialect: Schema.Literal("claude-stream-json", "gemini-stream-json"),
  input: Schema.Literal("arg", "stdin"),
  maxPromptArgChars: Amount,
  env: recordOf(Schema.String),
  clearEnv: Strings,
  modelArg: Schema.String,
  modelAliases: recordOf(Schema.String),
  sessionArg: Schema.String,
  sessionArgs: Strings,
  sessionMode: Schema.Literal("always", "existing", "none"),
  sessionIdFields: Strings,
  systemPromptArg: Schema.String,
  systemPromptFileArg: Schema.String,
  systemPromptFileConfigArg: Schema.String,
  systemPromptFileConfigKey: Schema.String,
  systemPromptMode: Schema.Literal("append", "replace"),
  systemPromptWhen: Schema.Literal("first", "always", "never"),
  imageArg: Schema.String,
  imageMode: Schema.Literal("repeat", "list"),
  imagePathScope: Schema.Literal("temp", "workspace"),
  serialize: Schema.Boolean,
  reseedFromRawTranscriptWhenUncompacted: Schema.Boolean,
  freshSessionRecovery: Schema.Literal("replace-binding", "invalidated-only"),
  reliability: section({
    outputLimits: section({ maxTurnRawChars: Amount, maxTurnLines: Amount }),
    watchdog: section({ fresh: Watchdog, resume: Watchdog }),
  }),
});

export type CliConfig = typeof CliConfig.Type;

/** Records are merged key by key, and a list takes the other's place. Only `clearEnv` adds up, since it protects. */
export const mergedConfig = (base: unknown, over: unknown, key?: string | number): unknown => {
  if (key === "clearEnv" && Array.isArray(base) && Array.isArray(over)) return [...new Set([...base, ...over])];
  if (!isRecord(base) || !isRecord(over)) return over ?? base;
  const laid = childrenOf(over).map(([name, value]) => [name, mergedConfig(base[name], value, name)]);
  return { ...base, ...Object.fromEntries(laid) };
};

const WATCHDOGS = { fresh: CLI_FRESH_WATCHDOG_DEFAULTS, resume: CLI_RESUME_WATCHDOG_DEFAULTS };

/** How long the program may write nothing: a share of the turn's time, within bounds. `timeoutMs` is 0 for no limit. */
export const silenceLimitMs = ({ reliability }: CliConfig, useResume: boolean, timeoutMs: number): number => {
  const kind = useResume ? "resume" : "fresh";
  const [usual, given = {}] = [WATCHDOGS[kind], reliability?.watchdog?.[kind]];
  const { noOutputTimeoutRatio = usual.noOutputTimeoutRatio, minMs = usual.minMs, maxMs } = given;
  const most = maxMs ?? Math.max(usual.maxMs, minMs);
  const share = timeoutMs > 0 ? Math.floor(timeoutMs * noOutputTimeoutRatio) : most;
  return given.noOutputTimeoutMs ?? Math.min(Math.max(share, minMs), most);
};

const MIB = 1024 * 1024;

export const outputLimitsOf = ({ reliability }: CliConfig): { readonly chars: number; readonly lines: number } => ({
  chars: Math.min(reliability?.outputLimits?.maxTurnRawChars ?? 8 * MIB, 64 * MIB),
  lines: Math.min(reliability?.outputLimits?.maxTurnLines ?? 20_000, 100_000),
});

type Variables = Readonly<Record<string, string | undefined>>;

/** Each layer takes its names away, and then adds its own. */
export const environmentOf = (
  inherited: Variables,
  layers: ReadonlyArray<Pick<CliConfig, "env" | "clearEnv">>,
): Variables =>
  layers.reduce<Variables>(
    (soFar, { env, clearEnv = [] }) =>
      Object.assign(Object.fromEntries(Object.entries(soFar).filter(([name]) => !clearEnv.includes(name))), env),
    inherited,
  );
