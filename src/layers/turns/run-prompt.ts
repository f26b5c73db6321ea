import * as Effect from "effect/Effect";
import type {
  AgentHookContext,
  HookEvent,
  HookResult,
  ModelOverride,
  PluginHookName,
  PromptBuildResult,
} from "../../domain/contract/hooks.js";
import type { AgentMessage, ReplyPayload } from "../../domain/contract/values.js";
import { copyData, isRecord, isText } from "../../domain/data.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import type { Write } from "../../domain/storage/records.js";
import { type Caller, isOwner, type ToolInfo } from "../../domain/tools/call.js";
import { leftBy, narrowed } from "../../domain/tools/policy.js";
import { assemble, paragraphs } from "../../domain/turns/prompt.js";
import { hasToolPolicy } from "../../domain/turns/request.js";
import { type RunRequest, TurnError } from "../../domain/turns/turn.js";
import { SystemEvents } from "../../services/cron/system-events.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { Tools } from "../../services/plugins/tools.js";
import { Injections } from "../../services/sessions/injections.js";
import { Prompts } from "../../services/turns/prompts.js";
import type { Prepared, Run, RunError } from "../../services/turns/runs.js";

/** What all the steps of a run know of it. */
export interface RunBasis {
  readonly request: RunRequest;
  readonly entry: SessionEntry;
  readonly caller: Caller & { readonly runId: string };
  /** It gains the model once that is known. */
  readonly context: AgentHookContext & { readonly workspaceDir: string };
}

export type RunPromptNeeds = HookDecisions | Injections | Prompts | SystemEvents | Tools;

/** A bare string is taken as the text. */
const payloadOf = (reply: unknown): ReplyPayload => (isRecord(reply) ? reply : isText(reply) ? { text: reply } : {});

const blocked = (pluginId: string | undefined, message: unknown): TurnError =>
  new TurnError({
    code: "turn_blocked",
    message: `${isText(message) ? message.trim() : "The message was not sent to the model."} (blocked by ${pluginId})`,
    fix: `See the rules of the plugin "${pluginId}".`,
  });

/** Asks `before_agent_run`. The user is told the hook's `message`, and never its `reason` or its fault. */
export const passGate = (
  hooks: HookDecisions["Type"],
  request: RunRequest,
  asked: Pick<Prepared, "prompt" | "systemPrompt"> & { readonly messages: AgentMessage[] },
  context: AgentHookContext,
): Effect.Effect<void, RunError> => {
  const channelId = request.conversation?.conversationId;
  const sender = {
    accountId: request.agentAccountId,
    senderIsOwner: isOwner(request),
    ...(channelId && { channelId, senderId: request.requesterSenderId }),
  };
  return hooks.run("before_agent_run", { ...asked, ...sender }, context).pipe(
    Effect.catchTag("HookError", ({ pluginId }) => blocked(pluginId, undefined)),
    Effect.flatMap(({ result, endedBy }) =>
      result?.outcome === "block" ? blocked(endedBy, result.message) : Effect.void,
    ),
  );
};

const limits = (toolsAllow: unknown): boolean => Array.isArray(toolsAllow) && !toolsAllow.includes("*");

/** The steps of a run that come before its first model call. */
export const makeRunPrompt: Effect.Effect<
  (basis: RunBasis) => Pick<Run, "answer" | "chooseModel" | "isRestricted" | "prepare" | "usedUpBy">,
  never,
  RunPromptNeeds
> = Effect.gen(function* () {
  const hooks = yield* HookDecisions;
  const injections = yield* Injections;
  const prompts = yield* Prompts;
  const systemEvents = yield* SystemEvents;
  const tools = yield* Tools;

  return ({ request, entry, caller, context }) => {
    const { agentId, sessionKey, sessionId } = entry;
    const { runId } = caller;
    let legacy: (ModelOverride & PromptBuildResult) | undefined;
    let isPrepared = false;
    let isRestricted = false;
    let ofNotes: ReadonlyArray<Write> = [];
    let ofInjections: ReadonlyArray<Write> = [];

    const ask: HookAsker = (name, event, given = context) =>
      Effect.map(hooks.run(name, event, given as never), ({ result }) => result);

    /** What the injections, and then each hook, add. */
    const additionsTo = Effect.fnUntraced(function* (
      prompt: string,
      messages: AgentMessage[],
      offered: ReadonlyArray<ToolInfo>,
    ) {
      const pending = yield* injections.pending(entry);
      const notes = yield* systemEvents.pending(sessionKey);
      ofInjections = pending.consume;
      ofNotes = notes.consume;
      const toolAuthority = {
        allows: (name: string) => narrowed(offered, [name]).length > 0,
        assertActive: () => {
          if (isPrepared) throw new Error("The prompt that this authority was for has been built.");
        },
      };
      const { heartbeatName } = request;
      return [
        { prependContext: notes.lines.join("\n") },
        ...pending.injections.map(({ text, placement }) =>
          placement === "append_context" ? { appendContext: text } : { prependContext: text },
        ),
        yield* ask("agent_turn_prepare", { prompt, messages, queuedInjections: [...pending.injections] }),
        context.trigger === "heartbeat"
          ? yield* ask("heartbeat_prompt_contribution", { sessionKey, agentId, heartbeatName })
          : undefined,
        yield* ask("before_prompt_build", { prompt, messages }, { ...context, toolAuthority }),
        legacy ?? (yield* ask("before_agent_start", { prompt, runId, messages })),
      ] as (PromptBuildResult | undefined)[];
    });

    /** A heartbeat's system events are its message, so a plugin that answers it has dealt with them. */
    const offer = Effect.fnUntraced(function* (prompt: string) {
      const notes = context.trigger === "heartbeat" ? yield* systemEvents.pending(sessionKey) : undefined;
      ofNotes = notes?.consume ?? [];
      return yield* ask("before_agent_reply", { cleanedBody: [...(notes?.lines ?? []), prompt].join("\n") });
    });

    return {
      answer: (prompt) =>
        ["user", "heartbeat", "cron"].includes(String(context.trigger))
          ? Effect.map(offer(prompt), (said) => (said?.handled ? payloadOf(said.reply) : undefined))
          : Effect.succeed(undefined),

      chooseModel: Effect.fnUntraced(function* (prompt, images = []) {
        const attachments = images.map(({ mimeType }) => ({ kind: "image", mimeType }));
        const chosen = yield* ask("before_model_resolve", { prompt, ...(images.length > 0 && { attachments }) });
        legacy = yield* ask("before_agent_start", { prompt, runId });
        return {
          providerOverride: [chosen?.providerOverride, legacy?.providerOverride].find(isText),
          modelOverride: [chosen?.modelOverride, legacy?.modelOverride].find(isText),
        };
      }),

      prepare: Effect.fnUntraced(function* ({ prompt, messages: history, model, imagesCount = 0, base, runtime }) {
        Object.assign(context, {
          modelProviderId: model.provider,
          modelId: model.id,
          contextTokenBudget: model.contextWindow,
        });
        // Hooks share one copy, so that none can change what the model is sent.
        const messages = copyData([...history]);
        const { toolsAllow, toolPolicies = [] } = request;
        const hasNone = toolsAllow?.length === 0 || runtime?.takesTools === false;
        const listed = hasNone ? [] : narrowed(yield* tools.list(caller), toolsAllow);
        const allowed = toolPolicies.reduce((left, policy) => leftBy(policy, left), listed);
        isPrepared = false;
        const additions = yield* additionsTo(prompt, messages, allowed);
        isPrepared = true;
        isRestricted = hasToolPolicy(request) || [request, ...additions].some((source) => limits(source?.toolsAllow));
        const offered = additions.reduce((left, added) => narrowed(left, added?.toolsAllow), allowed);
        const system = yield* prompts.system({
          agentId,
          sessionKey,
          sessionId,
          workspaceDir: context.workspaceDir,
          surface: entry.spawnedBy ? "subagent" : "openclaw_main",
          runtimeSurface: runtime?.surface,
          toolNames: offered.map(({ name }) => name),
          base,
        });
        const prepared = {
          ...assemble({ prompt, systemPrompt: paragraphs(system, request.extraSystemPrompt) }, additions),
          tools: offered,
        };
        yield* passGate(
          hooks,
          request,
          { prompt: prepared.prompt, messages, systemPrompt: prepared.systemPrompt },
          context,
        );
        if (hooks.has("llm_input")) {
          const attempt = { runId, sessionId, provider: model.provider, model: model.id };
          hooks.notify(
            "llm_input",
            { ...attempt, ...copyData(prepared), historyMessages: messages, imagesCount },
            context,
          );
        }
        return prepared;
      }),

      isRestricted: () => isRestricted,

      usedUpBy: (step) => (step === "answer" ? ofNotes : [...ofNotes, ...ofInjections]),
    };
  };
});

type HookAsker = <Name extends PluginHookName>(
  name: Name,
  event: HookEvent<Name>,
  context?: AgentHookContext,
) => Effect.Effect<HookResult<Name> | undefined, RunError>;
