import { normalizeThinkingLevel } from "../../domain/chat/thinking.js";
import type { Message } from "../../domain/contract/messages.js";
import type { ProviderPlugin } from "../../domain/contract/model-providers.js";
import type { Open } from "../../domain/contract/values.js";
import { childrenOf, copyData, isRecord, isText } from "../../domain/data.js";
import type { Params } from "../../domain/models/config.js";
import type { ModelRequest, ToolSpec } from "../../domain/models/model.js";
import type { ProviderRegistration } from "../../domain/models/offers.js";
import { type Route, streamModelOf, withStreamModel } from "../../domain/models/providers.js";
import { fittedRequest } from "../../domain/models/request.js";
import { mayWritePrompt } from "../../domain/plugins/owner.js";
import { conforming, listOf, object, oneOf, type Shape, text } from "../../domain/shape.js";
import { rewriteWith, rewrittenRequest } from "../../domain/turns/transforms.js";

/** The hooks by which a provider's plugin has its say in a request. They get copies, so no transcript is changed. */

const MESSAGES = listOf(object({ role: oneOf("user", "assistant", "toolResult") }));
const TOOLS = listOf(object({ name: text, parameters: object() }));

/** What a hook gave, or `usual` if it gave nothing. */
const orElse = <A>(name: string, shape: Shape, given: unknown, usual: A): A =>
  given ? conforming(shape, `${name}()`, given as A) : usual;

/** Only a turn takes the provider's default, since thinking would make every small completion slow and dear. */
const thinkingOf = async (hooks: ProviderPlugin, context: Open, request: ModelRequest): Promise<string> => {
  if (request.thinking || !request.origin) return normalizeThinkingLevel(request.thinking) ?? "off";
  const about = { ...context, reasoning: context.model.reasoning, compat: context.model.compat };
  const profile: Open | undefined = await hooks.resolveThinkingProfile?.(about);
  return normalizeThinkingLevel(profile?.defaultLevel ?? (await hooks.resolveDefaultThinkingLevel?.(about))) ?? "off";
};

const promptOf = async (hooks: ProviderPlugin, context: Open, usual: string | undefined): Promise<string> => {
  const about = { ...context, promptMode: "full" };
  const added: Open | undefined = await hooks.resolveSystemPromptContribution?.(about);
  const sections = childrenOf(added?.sectionOverrides).map(([, section]) => section);
  const systemPrompt = [usual, added?.stablePrefix, ...sections, added?.dynamicSuffix].filter(isText).join("\n\n");
  const transformed: unknown = await hooks.transformSystemPrompt?.({ ...about, systemPrompt });
  return isText(transformed) ? transformed : systemPrompt;
};

/** The thinking since the user last spoke stays: providers want it back with the results of its tool calls. */
const withoutOldThinking = (messages: ReadonlyArray<Message>): ReadonlyArray<Message> => {
  const lastAsked = messages.findLastIndex(({ role }) => role === "user");
  return messages.map((message, index) =>
    message.role === "assistant" && index < lastAsked
      ? { ...message, content: message.content.filter(({ type }) => type !== "thinking") }
      : message,
  );
};

const historyOf = async (hooks: ProviderPlugin, context: Open, policy: Open, request: ModelRequest) => {
  const drops = policy.dropThinkingBlocks || policy.dropReasoningFromHistory;
  let messages = drops ? withoutOldThinking(request.messages) : request.messages;
  const allowedToolNames = request.tools?.map(({ name }) => name);
  for (const name of ["sanitizeReplayHistory", "validateReplayTurns"].filter((it) => hooks[it])) {
    const copy = copyData(messages);
    messages = orElse(name, MESSAGES, await hooks[name]({ ...context, allowedToolNames, messages: copy }), copy);
  }
  return messages;
};

const toolsOf = async (hooks: ProviderPlugin, context: Open, usual: ModelRequest["tools"]) => {
  if (!usual?.length || !hooks.normalizeToolSchemas) return usual;
  const specs = (tools: ReadonlyArray<ToolSpec>): ToolSpec[] =>
    tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const tools = copyData(specs(usual));
  return specs(orElse("normalizeToolSchemas", TOOLS, await hooks.normalizeToolSchemas({ ...context, tools }), tools));
};

const paramsOf = async (hooks: ProviderPlugin, context: Open, usual: Params): Promise<Params> => {
  const prepared: unknown = await hooks.prepareExtraParams?.({ ...context, extraParams: copyData(usual) });
  const extraParams = isRecord(prepared) ? prepared : copyData(usual);
  const more: Open | undefined = await hooks.extraParamsForTransport?.({ ...context, extraParams, transport: "sse" });
  return { ...extraParams, ...more?.patch };
};

interface Shaped {
  readonly route: Route;
  /** Fitted to the model. */
  readonly request: ModelRequest;
  /** For the hooks that make streams. */
  readonly context: Open;
}

export const shapedBy = async (
  { owner, args: [hooks] }: ProviderRegistration,
  usual: Route,
  request: ModelRequest,
  base: Open,
): Promise<Shaped> => {
  const { provider, id: modelId, api: modelApi } = usual.model;
  const { origin } = request;
  const sessionId = origin?.sessionId ?? "";
  const context: Open = { ...base, provider, modelId, modelApi, sessionId, model: streamModelOf(usual) };
  const thinking = await thinkingOf(hooks, context, request);
  context.thinkingLevel = thinking;
  const policy: Open = (await hooks.buildReplayPolicy?.(context)) ?? {};
  const changed: ModelRequest = {
    ...request,
    thinking,
    systemPrompt:
      origin && mayWritePrompt(owner) ? await promptOf(hooks, context, request.systemPrompt) : request.systemPrompt,
    messages: await historyOf(hooks, context, policy, request),
    tools: await toolsOf(hooks, context, request.tools),
  };
  const turn = { ...context, turnId: origin?.runId ?? "", attempt: 1, transport: "stream" };
  const state: Open | undefined = await hooks.resolveTransportTurnState?.(turn);
  const model = streamModelOf(usual);
  const route = withStreamModel(usual, {
    params: await paramsOf(hooks, context, usual.params),
    headers: { ...state?.headers, ...model.headers },
    compat: { ...(policy.toolCallIdMode === "strict9" && { requiresMistralToolIds: true }), ...model.compat },
  });
  return {
    route,
    request: fittedRequest(rewrittenRequest(changed, rewriteWith(hooks.textTransforms?.input)), route),
    context: { ...context, extraParams: route.params },
  };
};
