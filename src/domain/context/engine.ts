/** What the host asks of a context engine, and what it tells one. */
import type {
  ContextEngine,
  ContextEngineHostCapability,
  ContextEngineInfo,
  ContextEngineOperation,
  ContextEngineRuntimeSettings,
} from "../contract/context-engine.js";
import type { AgentHookContext } from "../contract/hooks.js";
import { isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { anything, boolean, func, listOf, object, oneOf, optional, type Shape, string, text } from "../shape.js";
import { messageOf } from "../text.js";

/** The methods that take parameters. `slow` ones may ask a model, and get a compaction's time. */
export const ENGINE_METHODS = {
  bootstrap: { answer: anything, slow: true },
  ingest: { answer: anything, slow: false },
  ingestBatch: { answer: anything, slow: true },
  assemble: { answer: object({ messages: listOf(anything), systemPromptAddition: optional(string) }), slow: false },
  compact: { answer: object({ ok: boolean }), slow: true },
  maintain: { answer: anything, slow: true },
  afterTurn: { answer: anything, slow: true },
  commitTurn: { answer: object({ status: oneOf("committed", "duplicate") }), slow: true },
  prepareSubagentSpawn: { answer: anything, slow: false },
  onSubagentEnded: { answer: anything, slow: false },
} satisfies Record<Exclude<keyof ContextEngine, "info" | "dispose">, { answer: Shape; slow: boolean }>;

export type EngineMethod = keyof typeof ENGINE_METHODS;

export const QUICK_CALL_MS = 30_000;

export const engineShape: Shape = object({
  info: object({ id: text, acceptedHostParams: optional(listOf(string)) }),
  ...Object.fromEntries([...Object.keys(ENGINE_METHODS), "dispose"].map((name) => [name, optional(func)])),
  ingest: func,
  assemble: func,
  compact: func,
});

/** The parameters that hosts have added over time, and that an older engine may refuse. */
const HOST_PARAMS = ["runtimeSettings", "sessionTarget", "runtimeContext", "sessionKey", "prompt", "abortSignal"];

/** Without those that the engine has not asked for, or has refused. A compaction always has its signal. */
const paramsFor = <Params extends object>(
  { acceptedHostParams: accepted = HOST_PARAMS }: ContextEngineInfo,
  refused: ReadonlySet<string>,
  method: EngineMethod,
  params: Params,
): Params => {
  const isWanted = (key: string): boolean =>
    !HOST_PARAMS.includes(key) || accepted.includes(key) || (method === "compact" && key === "abortSignal");
  const kept = Object.entries(params).filter(
    ([key, value]) => value !== undefined && isWanted(key) && !refused.has(key),
  );
  return Object.fromEntries(kept) as Params;
};

const STRAY_KEY =
  /\b(unrecogni[sz]ed|unknown|unexpected|additional|extra)[ _](key|propert|field|param|option|arg)|not allowed/i;

/** A validator's findings are often beside its message, or in the error that it wraps. */
const wordsIn = (thrown: unknown, depth = 3): string => {
  const { code, cause, issues, errors, details } = Object(thrown);
  const findings = [issues, errors, details].filter(Array.isArray).map(messageOf);
  return [messageOf(thrown), String(code), ...findings, cause && depth > 0 ? wordsIn(cause, depth - 1) : ""].join(" ");
};

/** Which of the host's added parameters an error complains of. A validator that names none means the newest. */
const refusedIn = (thrown: unknown, params: object): ReadonlyArray<string> => {
  const said = wordsIn(thrown);
  const given = HOST_PARAMS.filter((key) => key in params);
  const named = STRAY_KEY.test(said) ? given.filter((key) => new RegExp(`\\b${key}\\b`).test(said)) : [];
  if (named.length > 0) return named;
  return /runtime.?settings|additional propert/i.test(said) ? given.filter((key) => key === "runtimeSettings") : [];
};

/** Calls a method, and again without each added parameter that a strict engine refuses. `refused` remembers those. */
export const askEngine = async (
  engine: ContextEngine,
  refused: Set<string>,
  method: EngineMethod,
  all: object,
): Promise<unknown> => {
  const params = paramsFor(engine.info, refused, method, all);
  try {
    return await engine[method]?.(params as never);
  } catch (thrown) {
    const keys = refusedIn(thrown, params);
    if (keys.length === 0) throw thrown;
    for (const key of keys) refused.add(key);
    return askEngine(engine, refused, method, all);
  }
};

/** It hears only of turns that ended well, and is asked to assemble only what came before the present one. */
export const commitsTurns = (engine: ContextEngine): boolean =>
  engine.commitTurn !== undefined &&
  engine.info.transcriptSemantics?.currentTurnFence === "before-current-turn-entry-v1" &&
  engine.info.transcriptSemantics.turnAdvancementIdempotency === "atomic-idempotent-v1";

/** Whoever runs a turn, and what it can do for an engine. */
export interface EngineHost {
  readonly label: string;
  readonly capabilities: ReadonlyArray<ContextEngineHostCapability>;
}

/** A CLI backend or a harness makes its own requests. */
export const outsideHost = (label: string): EngineHost => ({
  label,
  capabilities: ["bootstrap", "after-turn", "maintain", "runtime-llm-complete"],
});

export const OWN_LOOP: EngineHost = {
  label: "Chela's own loop",
  capabilities: [...outsideHost("").capabilities, "assemble-before-prompt", "compact"],
};

export const unmetRequirement = (
  { id, hostRequirements }: ContextEngineInfo,
  operation: ContextEngineOperation,
  host: EngineHost,
): Problem | undefined => {
  const { requiredCapabilities = [], unsupportedMessage } = hostRequirements?.[operation] ?? {};
  const lacking = [requiredCapabilities].flat().filter((name) => !host.capabilities.includes(name));
  if (lacking.length === 0) return undefined;
  return {
    code: "context_engine_unsupported",
    message: `The context engine "${id}" needs ${lacking.join(" and ")} for ${operation}, which ${host.label} lacks.`,
    fix: [unsupportedMessage].find(isText) ?? 'Choose another model, or set plugins.slots.contextEngine to "legacy".',
  };
};

export const runtimeSettingsFor = (engineId: string, context: AgentHookContext): ContextEngineRuntimeSettings => {
  const { modelId: model = null, modelProviderId: provider = null, contextTokenBudget = null } = context;
  return {
    schemaVersion: 1,
    runtime: { host: "openclaw", mode: "normal", harnessId: null, runtimeId: null },
    model: { requested: model, resolved: model, provider, family: null },
    contextEngineSelection: { selectedId: engineId, source: "configured" },
    executionHost: { id: "chela", label: "Chela" },
    limits: { promptTokenBudget: contextTokenBudget, maxOutputTokens: null },
    diagnostics: { fallbackReason: null, degradedReason: null },
  };
};
