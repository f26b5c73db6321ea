import * as Either from "effect/Either";
import { normalizeThinkingLevel } from "../chat/thinking.js";
import type { EmbeddedRunParams, SubagentRunParams } from "../contract/agents.js";
import { formatIssues, formatPath, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { isAmong, type ModelRef, refOf } from "../models/choice.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { func, listOf, number, object, optional, type Shape, string, strings, text, where } from "../shape.js";
import type { TurnRequest } from "../turns/turn.js";

/** What plugins hand to `api.runtime.subagent` and `runEmbeddedAgent`, as turns' requests. */

/** The longest that a timer can run, and so what stands for no limit. */
export const LONGEST_MS = 2_147_000_000;

export const checked = (call: string, shape: Shape, params: unknown): Either.Either<void, Problem> => {
  const issue = shape(params);
  if (!issue) return Either.void;
  const message = `${call}: ${formatIssues([issue], ["params"])}.`;
  return Either.left({ code: "request_invalid", message, fix: "Correct the plugin's call." });
};

const SUBAGENT = object({
  sessionKey: text,
  message: text,
  ...strings("provider", "model", "extraSystemPrompt", "idempotencyKey"),
  assertCurrent: optional(func),
  completionDelivery: where((value) => !value, "is only for a channel's message, in before_dispatch"),
});

const EMBEDDED = object({
  prompt: string,
  ...strings("sessionId", "sessionKey", "agentId", "runId", "provider", "model", "extraSystemPrompt", "trigger"),
  ...strings("messageChannel", "messageProvider", "agentAccountId"),
  images: optional(listOf(object({ data: text, mimeType: text }))),
  toolsAllow: optional(listOf(string)),
  timeoutMs: optional(number),
  streamParams: optional(object({ maxTokens: optional(number), temperature: optional(number) })),
});

/** Options of OpenClaw's that would change what a run does, and that Chela does not act on. */
export const ignoredIn = (params: Readonly<Record<string, unknown>>): ReadonlyArray<string> =>
  ["toolsAlsoAllow", "cwd", "promptMode", "lightContext", "clientTools", "authProfileId"].filter((key) => params[key]);

/** A provider alone chooses nothing. */
const modelIn = ({ provider, model }: { provider?: string; model?: string }): string | undefined =>
  !isText(model) ? undefined : isText(provider) && !model.startsWith(`${provider}/`) ? `${provider}/${model}` : model;

export const subagentRequest = (params: SubagentRunParams): Either.Either<TurnRequest, Problem> =>
  Either.map(checked("subagent.run", SUBAGENT, params), () => ({
    sessionKey: params.sessionKey,
    message: params.message,
    runId: params.idempotencyKey ?? undefined,
    model: modelIn(params),
    extraSystemPrompt: params.extraSystemPrompt ?? undefined,
    toolsAllow: params.disableTools ? [] : undefined,
    senderIsOwner: false,
  }));

export const embeddedRequest = (pluginId: string, params: EmbeddedRunParams): Either.Either<TurnRequest, Problem> =>
  Either.map(checked("agent.runEmbeddedAgent", EMBEDDED, params), () => ({
    sessionKey: params.sessionKey || `plugin:${pluginId}:${params.sessionId || crypto.randomUUID()}`,
    agentId: params.agentId ?? undefined,
    runId: params.runId ?? undefined,
    message: params.prompt,
    images: params.images?.map(({ data, mimeType }) => ({ type: "image" as const, data, mimeType })),
    model: modelIn(params),
    thinking: normalizeThinkingLevel(params.thinkLevel),
    timeoutMs: params.timeoutMs ? Math.min(params.timeoutMs, LONGEST_MS) : undefined,
    extraSystemPrompt: params.extraSystemPrompt ?? undefined,
    toolsAllow: params.disableTools ? [] : (params.toolsAllow ?? undefined),
    maxTokens: params.streamParams?.maxTokens,
    temperature: params.streamParams?.temperature,
    trigger: params.trigger ?? undefined,
    messageChannel: params.messageChannel ?? params.messageProvider ?? undefined,
    agentAccountId: params.agentAccountId ?? undefined,
    senderIsOwner: params.senderIsOwner === true,
    isOneShot: !params.sessionKey,
  }));

/** `model` is what the plugin's choice resolves to, so that an alias does not get around the list. */
export const mayChoose = (
  { entry, entryPath }: Pick<CatalogEntry, "entry" | "entryPath">,
  model: ModelRef,
): Either.Either<void, Problem> => {
  const keyOf = (name: string): string => formatPath([...entryPath, "subagent", name]);
  const refused = (what: string, fix: string): Either.Either<void, Problem> =>
    Either.left({ code: "model_not_granted", message: `The plugin may not ${what}.`, fix });
  if (!entry.subagent?.allowModelOverride) {
    return refused("choose a subagent's model", `To allow it, set ${keyOf("allowModelOverride")} to true.`);
  }
  return isAmong(model, entry.subagent.allowedModels ?? ["*"])
    ? Either.void
    : refused(`run a subagent on ${refOf(model)}`, `To allow it, add it to ${keyOf("allowedModels")}.`);
};
