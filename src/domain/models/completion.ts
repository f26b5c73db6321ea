import * as Either from "effect/Either";
import { type Roster, resolveSession } from "../config/agents.js";
import type { LlmCompleteParams, LlmCompleteResult } from "../contract/llm.js";
import type { AssistantMessage, Message } from "../contract/messages.js";
import { formatIssues, formatPath, getIn, type Issue, isRecord, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { CatalogEntry } from "../plugins/catalog.js";
import { all, filledListOf, number, object, oneOf, optional, string, where } from "../shape.js";
import { hostReply, textOf } from "../turns/messages.js";
import { isAmong, refOf } from "./choice.js";
import type { ModelChain, ModelChoice, ModelRequest } from "./model.js";

/** The rules of `api.runtime.llm.complete`. */

type Grantee = Pick<CatalogEntry, "entry" | "entryPath">;

const positive = where((value) => Number.isSafeInteger(value) && Number(value) > 0, "must be a whole number above 0");
const absent = where((value) => !value, "cannot be honoured, since the host chooses how a provider signs in");

const PARAMS = object({
  messages: all(
    filledListOf(object({ role: oneOf("system", "user", "assistant"), content: string })),
    where((messages) => (messages as Message[]).some(({ role }) => role === "user"), "must hold a user's message"),
  ),
  systemPrompt: optional(string),
  model: optional(string),
  agentId: optional(string),
  maxTokens: optional(positive),
  temperature: optional(number),
  responseFormat: optional(object()),
  requiredAuthMode: absent,
  execution: optional(object({ authProfileId: absent, timeoutMs: optional(positive) })),
});

const invalid = (issue: Issue): Problem => ({
  code: "request_invalid",
  message: `llm.complete: ${formatIssues([issue], ["params"])}.`,
  fix: "Correct the plugin's call.",
});

const notGranted = ({ entryPath }: Grantee, what: string, key: string, how: string): Either.Either<never, Problem> =>
  Either.left({
    code: "model_not_granted",
    message: `The plugin may not ${what}.`,
    fix: `To allow it, ${how.replace("$", () => formatPath([...entryPath, "llm", key]))}.`,
  });

export const choiceFor = (
  plugin: Grantee,
  roster: Roster,
  params: LlmCompleteParams,
): Either.Either<ModelChoice, Problem> =>
  Either.gen(function* () {
    const issue = PARAMS(params);
    if (issue) return yield* Either.left(invalid(issue));
    const { agentId } = yield* Either.mapLeft(resolveSession(roster, { agentId: params.agentId }), invalid);
    if (agentId !== roster.defaultId && !plugin.entry.llm?.allowAgentIdOverride) {
      return yield* notGranted(plugin, "choose the agent", "allowAgentIdOverride", "set $ to true");
    }
    if (!isText(params.model)) return { agentId };
    if (plugin.entry.llm?.allowModelOverride) return { agentId, model: params.model };
    return yield* notGranted(plugin, "choose the model", "allowModelOverride", "set $ to true");
  });

/** The lists are held against what a name resolves to, so that neither an alias nor a fall-back gets around them. */
export const grantedChain = (
  plugin: Grantee,
  choice: ModelChoice,
  [first, ...others]: ModelChain,
): Either.Either<ModelChain, Problem> => {
  const lists = ["allowedCompletionModels" as const, ...(choice.model ? ["allowedModels" as const] : [])];
  const barring = (model: ModelChain[0]) => lists.find((key) => !isAmong(model, plugin.entry.llm?.[key] ?? ["*"]));
  const key = barring(first);
  return key
    ? notGranted(plugin, `use ${refOf(first)}`, key, "add it to $")
    : Either.right([first, ...others.filter((model) => !barring(model))]);
};

export const jsonOf = (format: LlmCompleteParams["responseFormat"]): ModelRequest["json"] => {
  if (!format || format.type === "text") return undefined;
  if (format.type === "json_object") return {};
  const schema = format.type === "json_schema" ? (getIn(format, ["json_schema", "schema"]) ?? format.schema) : format;
  return isRecord(schema) ? { schema } : {};
};

export const requestFor = (params: LlmCompleteParams): ModelRequest => ({
  systemPrompt: [params.systemPrompt, ...params.messages.map(({ role, content }) => role === "system" && content)]
    .filter(isText)
    .join("\n\n"),
  messages: params.messages.flatMap(({ role, content }): Message[] =>
    role === "system" ? [] : [role === "user" ? { role, content, timestamp: 0 } : hostReply(content, 0)],
  ),
  maxTokens: params.maxTokens ?? undefined,
  temperature: params.temperature ?? undefined,
  thinking: params.reasoning,
  json: jsonOf(params.responseFormat),
});

export const resultOf = (
  answer: AssistantMessage,
  { agentId, pluginId, purpose }: { agentId: string; pluginId: string; purpose?: string },
): LlmCompleteResult => {
  const { provider, model, stopReason, usage } = answer;
  return {
    text: textOf(answer),
    provider,
    model,
    stopReason,
    agentId,
    usage: {
      inputTokens: usage.input,
      outputTokens: usage.output,
      cacheReadTokens: usage.cacheRead,
      cacheWriteTokens: usage.cacheWrite,
      totalTokens: usage.totalTokens,
      ...(usage.cost.total > 0 && { costUsd: usage.cost.total }),
    },
    execution: { mode: "direct-provider", owner: { kind: "provider", id: provider } },
    audit: { caller: { kind: "plugin", id: pluginId }, ...(purpose && { purpose }) },
  };
};
