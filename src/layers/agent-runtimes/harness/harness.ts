import * as Effect from "effect/Effect";
import { endingOf } from "../../../domain/agent-runtimes/harness-result.js";
import { contextBudgetOf } from "../../../domain/agent-runtimes/policy.js";
import { forbiddenNatives, listsTools } from "../../../domain/agent-runtimes/restriction.js";
import type { AgentHarnessAttemptParams } from "../../../domain/contract/agent-runtimes.js";
import type { Awaitable } from "../../../domain/contract/values.js";
import { copyData, getIn, isText, lowered } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { type Model, ModelError, type ModelRef } from "../../../domain/models/model.js";
import type { Registration } from "../../../domain/registrations/row.js";
import type { SessionEntry } from "../../../domain/sessions/entry.js";
import { messageOf, plainLine } from "../../../domain/text.js";
import { isOwner } from "../../../domain/tools/call.js";
import { hasToolPolicy } from "../../../domain/turns/request.js";
import { ABORTED, TurnError, type TurnRequest } from "../../../domain/turns/turn.js";
import type { ProviderCall } from "../../../services/plugins/providers.js";
import type { RuntimeStep } from "../../../services/turns/agent-runtimes.js";
import type { Parts } from "../parts.js";
import { COMPACTION_MS, lacks, NOT_COMPACTED, type Runtime, sentence, type Task, unchecked } from "../runtime.js";
import { callbacksFor } from "./callbacks.js";
import { toolsFor } from "./tools.js";

/** OpenClaw's plugins know this one harness by name, in their guidance and their middleware. */
const CODEX = "codex";

/** A longer delay makes a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LONGEST_MESSAGE = 1_000;

const count = (given: unknown): number | undefined => (typeof given === "number" && given >= 0 ? given : undefined);

export const harnessRuntime = (
  parts: Parts,
  { owner, args: [harness] }: Registration<"registerAgentHarness">,
  ref: ModelRef,
  known: Model | undefined,
): Runtime => {
  const { config, harnessRuns, providers, reporter } = parts;
  const id = lowered(harness.id);
  const label = `the harness ${id}`;
  const contextTokenBudget = contextBudgetOf(config.settings, ref, known?.contextWindow);
  const model = { api: "harness", name: ref.id, ...known, ...ref, contextWindow: contextTokenBudget };

  const failed = (why: unknown): Problem => ({
    code: "harness_failed",
    message: sentence(plainLine(reporter.redact(`${label} failed: ${messageOf(why)}`)).slice(0, LONGEST_MESSAGE)),
    fix: `Mend the cause, or the settings of the plugin "${owner.id}".`,
  });

  /** It may have acted, so no other model gets the run, unless it says that it has failed before it began. */
  const call = <A>(terms: Omit<ProviderCall, "what">, body: (signal: AbortSignal) => Awaitable<A>): RuntimeStep<A> =>
    Effect.catchTag(
      providers.call(owner, { ...terms, what: "It" }, body),
      "ProviderFault",
      (fault): RuntimeStep<never> => {
        const problem = { ...failed(fault.thrown ?? fault), location: fault.location };
        const [name, scope] = ["name", "scope"].map((key) => getIn(fault.thrown, [key]));
        return name === "AgentHarnessPreflightError" && scope === "harness"
          ? new ModelError(problem)
          : new TurnError(problem);
      },
    );

  const about = ({ agentId, sessionId, sessionKey }: SessionEntry) => ({
    agentId,
    sessionId,
    sessionKey,
    ...config.foldersOf(agentId),
    config: config.current(),
    provider: ref.provider,
    contextTokenBudget,
  });

  /** One that promises to keep every policy counts on being told of any. Another is told, but may not listen. */
  const isHeldByConfig = (agentId: string): boolean => {
    const forbidden = forbiddenNatives(config.settings, agentId, harness.conversationToolPolicyNativeTools);
    const isExact = harness.conversationToolPolicySupport === "exact";
    if (forbidden.length > 0 && !isExact) reporter.report(unchecked(label, agentId, forbidden));
    return forbidden.length > 0 || (isExact && listsTools(config.settings, agentId));
  };

  const paramsOf = Effect.fnUntraced(function* (task: Task, blocks: unknown[]) {
    const { entry, request, run } = task;
    const { agentAccountId, messageChannel, requesterSenderId: senderId } = run.caller;
    const wantsKey = known && harness.authBootstrap !== "harness";
    const auth = wantsKey
      ? yield* Effect.orElseSucceed(parts.auth.authOf(ref.provider, { agentId: entry.agentId }), () => undefined)
      : undefined;
    const isRestricted = isHeldByConfig(entry.agentId) || run.isRestricted();
    const toolsAllow = isRestricted ? task.tools.map(({ name }) => name) : undefined;
    return {
      ...about(entry),
      ...callbacksFor(task, blocks),
      runId: run.runId,
      agentHarnessId: id,
      modelId: ref.id,
      model: copyData(model),
      resolvedApiKey: auth?.apiKey,
      prompt: task.prompt,
      extraSystemPrompt: task.systemPrompt,
      messages: copyData([...task.history]),
      images: copyData([...(request.images ?? [])]),
      thinkLevel: request.thinking ?? "off",
      streamParams: { maxTokens: request.maxTokens, temperature: request.temperature },
      timeoutMs: Math.min(request.timeoutMs || LONGEST_TIMER_MS, LONGEST_TIMER_MS),
      toolsAllow,
      disableTools: toolsAllow?.length === 0,
      pluginHarnessToolPolicyRestricted: toolsAllow !== undefined,
      trigger: run.context.trigger,
      jobId: request.jobId,
      spawnedBy: entry.spawnedBy,
      senderId,
      senderIsOwner: isOwner(run.caller),
      agentAccountId,
      messageChannel,
      messageProvider: messageChannel,
    };
  });

  const mustHoldTo = (request: TurnRequest): RuntimeStep<void> => {
    if (!hasToolPolicy(request) || harness.conversationToolPolicySupport === "exact") return Effect.void;
    const message = sentence(`${label} cannot hold its own tools to this conversation's tool policy`);
    return new TurnError({ code: "runtime_cannot_restrict", message, fix: "Use another model in this conversation." });
  };

  const carryOut = Effect.fnUntraced(function* (task: Task) {
    yield* mustHoldTo(task.request);
    const blocks: unknown[] = [];
    const given = yield* paramsOf(task, blocks);
    const { harnessRun, hostCapabilities } = yield* toolsFor(parts, task);
    const ending = yield* call({ origin: harnessRun.ids }, async (abortSignal) => {
      const params: AgentHarnessAttemptParams = { ...given, tools: harnessRun.tools(), hostCapabilities, abortSignal };
      harnessRuns.add(harnessRun);
      try {
        const result = await harness.runAttempt(params);
        return endingOf(result, result && harness.classify?.(result, params), blocks);
      } finally {
        harnessRuns.delete(harnessRun);
      }
    });
    if (ending.kind === "ok") return { ...ending, patch: { agentHarnessId: id } };
    if (ending.kind === "failed") return yield* new TurnError(failed(ending.error));
    const late: Problem = { ...failed("it ran out of time"), code: "turn_timeout" };
    return yield* new TurnError(ending.kind === "aborted" ? ABORTED : late);
  }, Effect.scoped);

  const askAside: Runtime["askAside"] = Effect.fnUntraced(function* ({ entry, history, prompt, request, runId }) {
    if (!harness.runSideQuestion) return yield* lacks(label, "answer side questions", "Ask in a message.");
    yield* mustHoldTo(request);
    const { agentAccountId, images, messageChannel, requesterSenderId: senderId } = request;
    const params = {
      ...about(entry),
      cfg: config.current(),
      model: ref.id,
      runtimeModel: copyData(model),
      question: prompt,
      images,
      messages: copyData([...history]),
      sessionEntry: copyData(entry),
      isNewSession: entry.messageCount === 0,
      resolvedThinkLevel: request.thinking ?? "off",
      resolvedReasoningLevel: "off",
      toolsAllow: [],
      ...{ agentAccountId, messageChannel, senderId, senderIsOwner: isOwner(request) },
    };
    const answer = yield* call({ origin: { runId, sessionKey: entry.sessionKey } }, (abortSignal) =>
      harness.runSideQuestion?.({ ...params, opts: { abortSignal, runId } }),
    );
    return isText(answer?.text) ? answer.text : yield* new TurnError(failed("it gave no text"));
  });

  const compact: Runtime["compact"] = Effect.fnUntraced(function* (entry, customInstructions) {
    if (!harness.compact) return yield* lacks(label, "compact its thread", "Begin a new session with /new.");
    const params = { ...about(entry), model: ref.id, customInstructions, trigger: "manual", force: true };
    const done = yield* call({ timeoutMs: COMPACTION_MS }, (abortSignal) =>
      harness.compact?.({ ...params, abortSignal }),
    );
    if (done && !done.ok) return yield* new TurnError(failed(done.reason ?? "it did not compact"));
    if (!done?.compacted) return NOT_COMPACTED;
    const tokensBefore = count(done.result?.tokensBefore) ?? entry.totalTokens ?? 0;
    const tokensAfter = count(done.result?.tokensAfter) ?? 0;
    return { compactedCount: entry.messageCount, tokensBefore, tokensAfter, notices: [] };
  });

  const terms = id === CODEX ? ({ surface: "codex_app_server", middleware: CODEX } as const) : {};
  return { ...terms, label, model, takesTools: true, carryOut, askAside, compact };
};
