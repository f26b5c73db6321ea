import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { CompactParams, CompactResult } from "../../domain/contract/context-engine.js";
import type { AgentHookContext } from "../../domain/contract/hooks.js";
import { copyData } from "../../domain/data.js";
import { type ModelChain, ModelError } from "../../domain/models/model.js";
import { budgetFor, cutFor, tokensOf } from "../../domain/turns/compaction.js";
import { HostConfig } from "../../services/host/host-config.js";
import { type Consultation, ContextEngines } from "../../services/memory/context-engines.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { Models } from "../../services/turns/models.js";
import type { RunError } from "../../services/turns/runs.js";
import type { Compacted } from "../../services/turns/turns.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { Conversation } from "../turns/conversation.js";
import type { SummaryNeeds } from "./summaries.js";

export interface CompactionJob {
  /** The request seems too long, the provider says that it is, or a user has asked. */
  readonly cause: "size" | "overflow" | "user";
  readonly chain: ModelChain;
  readonly instructions?: string;
}

type Step<A> = Effect.Effect<A, ModelError | RunError>;

/** Compacts one conversation. The transcript loses nothing, and a compaction that fails changes nothing. */
interface Compactor {
  /** Nothing if the slot has no context engine. */
  readonly engine: Consultation | undefined;
  /** `around` is given the work, unless it is known beforehand that there is none. */
  readonly compact: (job: CompactionJob, around?: (work: Step<Compacted>) => Step<Compacted>) => Step<Compacted>;
}

export type CompactorNeeds = ContextEngines | HookDecisions | InternalHooks | SummaryNeeds;

export const NOT_COMPACTED: Compacted = { compactedCount: 0, tokensBefore: 0, tokensAfter: 0, notices: [] };

export const makeCompactorOpener: Effect.Effect<
  (conversation: Conversation, context: AgentHookContext) => Effect.Effect<Compactor, never, Scope.Scope>,
  never,
  CompactorNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const engines = yield* ContextEngines;
  const hooks = yield* HookDecisions;
  const internal = yield* InternalHooks;
  const models = yield* Models;
  const summariser = yield* onFirstUse(
    () => import("./summaries.js"),
    ({ makeSummariser }) => makeSummariser,
  );

  return Effect.fnUntraced(function* (conversation, context) {
    const { agentId, sessionKey, sessionId } = conversation.entry;
    /** The job that the engine has been given, and what the host has done for it meanwhile. */
    let atEngine: { readonly job: CompactionJob; readonly isAnnounced: boolean; done?: Compacted } | undefined;

    const size = (): number => tokensOf(conversation.messages("plain"));

    /** A user who asks for it has all of the conversation summarised, however short it is. */
    const countFor = ({ cause, chain }: CompactionJob): number => {
      const { keepRecent } = budgetFor(chain[0].contextWindow, config.settings.agents?.defaults?.compaction);
      return cause === "user" ? conversation.recent().length : cutFor(conversation.recent(), keepRecent);
    };

    const announced = Effect.fnUntraced(function* (compactingCount: number, work: Step<Compacted>) {
      const messages = conversation.messages("plain");
      const sizeBefore = { messageCount: messages.length, tokenCount: tokensOf(messages) };
      const before = yield* internal.send("session:compact:before", { sessionId, ...sizeBefore }, sessionKey);
      const event = { ...sizeBefore, compactingCount, messages: copyData([...messages]) };
      yield* hooks.run("before_compaction", event, context);

      const { notices, ...counts } = yield* work;
      if (counts.compactedCount === 0) return { ...counts, notices };

      const sizeAfter = { messageCount: conversation.messages().length, tokenCount: counts.tokensAfter };
      const after = yield* internal.send("session:compact:after", { sessionId, ...sizeAfter, ...counts }, sessionKey);
      yield* hooks.run("after_compaction", { ...sizeAfter, compactedCount: counts.compactedCount }, context);
      return { ...counts, notices: [...before.messages, ...after.messages] };
    });

    const builtIn = (job: CompactionJob, isAnnounced = false): Step<Compacted> => {
      const compactedCount = countFor(job);
      if (compactedCount === 0) return Effect.succeed(NOT_COMPACTED);
      const work = Effect.gen(function* () {
        const tokensBefore = size();
        const summary = yield* (yield* summariser)({
          agentId,
          origin: { runId: context.runId, sessionKey },
          messages: conversation.recent().slice(0, compactedCount),
          previousSummary: conversation.entry.compaction?.summary,
          chain: job.chain,
          instructions: job.instructions,
        });
        yield* conversation.compact(summary, compactedCount);
        return { compactedCount, tokensBefore, tokensAfter: size(), notices: [] };
      });
      return isAnnounced ? work : announced(compactedCount, work);
    };

    /** An engine may also ask for this of its own accord, as after a turn. */
    const delegated = ({ customInstructions }: CompactParams): Effect.Effect<CompactResult> =>
      Effect.gen(function* () {
        const asked = atEngine;
        const choice = { agentId, provider: context.modelProviderId, model: context.modelId };
        const job = asked?.job ?? { cause: "size", chain: yield* models.resolve(choice) };
        const done = yield* builtIn({ ...job, instructions: customInstructions }, asked?.isAnnounced);
        if (done.compactedCount === 0) return { ok: true, compacted: false, reason: "there is nothing to compact" };
        if (asked) asked.done = done;
        const { tokensBefore, tokensAfter } = done;
        const summary = conversation.entry.compaction?.summary;
        return { ok: true, compacted: true, result: { summary, tokensBefore, tokensAfter } };
      }).pipe(Effect.catchAll(({ message }) => Effect.succeed({ ok: false, compacted: false, reason: message })));

    const engine = yield* engines.consult({ entry: () => conversation.entry, context, builtIn: delegated });

    const byEngine = Effect.fnUntraced(function* (consulted: Consultation, job: CompactionJob, isAnnounced: boolean) {
      const currentTokenCount = conversation.entry.totalTokens ?? size();
      const asked: typeof atEngine = { job, isAnnounced };
      atEngine = asked;
      const given = yield* consulted.compact({
        currentTokenCount,
        compactionTarget: job.cause === "user" ? "threshold" : "budget",
        customInstructions: job.instructions,
      });
      atEngine = undefined;
      if (asked.done) return asked.done;
      if (!given) return yield* builtIn(job, isAnnounced);
      const message = `The context engine did not compact: ${String(given.reason ?? "it gave no reason")}`;
      if (!given.ok) return yield* new ModelError({ code: "compaction_failed", message, fix: "See the engine's log." });
      if (!given.compacted) return { ...NOT_COMPACTED, notices: job.cause === "user" ? [message] : [] };
      yield* conversation.amend({ totalTokens: undefined, memoryFlushAt: undefined });
      const tokensBefore = Number(given.result?.tokensBefore) || currentTokenCount;
      const tokensAfter = Number(given.result?.tokensAfter ?? tokensBefore) || 0;
      return { compactedCount: Math.max(1, countFor(job)), tokensBefore, tokensAfter, notices: [] };
    });

    const compact: Compactor["compact"] = Effect.fnUntraced(function* (job, around = (work) => work) {
      if (engine && (yield* engine.ownsCompaction)) {
        return yield* around(announced(countFor(job), byEngine(engine, job, true)));
      }
      if (engine && job.cause !== "size") return yield* around(byEngine(engine, job, false));
      return countFor(job) === 0 ? NOT_COMPACTED : yield* around(builtIn(job));
    });

    return { engine, compact };
  });
});
