import * as Effect from "effect/Effect";
import type { AgentHookContext } from "../../domain/contract/hooks.js";
import { copyData } from "../../domain/data.js";
import { type ModelChain, ModelError } from "../../domain/models/model.js";
import { CHARS_PER_TOKEN, piecesOf, SUMMARY_TASK, summaryPrompt, tokensOf } from "../../domain/turns/compaction.js";
import { textOf } from "../../domain/turns/messages.js";
import { rewriteFor, rewritten, rewrittenRequest } from "../../domain/turns/transforms.js";
import { HostConfig } from "../../services/host/host-config.js";
import { HookDecisions } from "../../services/plugins/hook-decisions.js";
import { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Models } from "../../services/turns/models.js";
import type { RunError } from "../../services/turns/runs.js";
import type { Compacted } from "../../services/turns/turns.js";
import type { Conversation } from "../turns/conversation.js";

export interface CompactionJob {
  readonly conversation: Conversation;
  /** How many of its recent messages to summarise. */
  readonly count: number;
  /** Who writes the summary, unless the config names another. */
  readonly chain: ModelChain;
  readonly context: AgentHookContext;
  readonly instructions?: string;
}

export type CompactorNeeds = HookDecisions | HostConfig | InternalHooks | Models | Plugins;

/** How often the pieces are halved for a model whose context is smaller than its settings say. */
const MAX_HALVINGS = 4;

/** Has a model summarise. The transcript loses nothing, and a compaction that fails changes nothing. */
export const makeCompactor: Effect.Effect<
  (job: CompactionJob) => Effect.Effect<Compacted, ModelError | RunError>,
  never,
  CompactorNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const hooks = yield* HookDecisions;
  const internal = yield* InternalHooks;
  const models = yield* Models;
  const plugins = yield* Plugins;

  const summarise = Effect.fnUntraced(function* (job: CompactionJob, chain: ModelChain, pieceChars: number) {
    const { registry } = plugins.current();
    let summary = job.conversation.entry.compaction?.summary ?? "";
    for (const piece of piecesOf(job.conversation.recent().slice(0, job.count), pieceChars)) {
      const messages = [
        { role: "user", content: summaryPrompt(piece, summary, job.instructions), timestamp: 0 } as const,
      ];
      const request = rewrittenRequest({ systemPrompt: SUMMARY_TASK, messages }, rewriteFor(registry, "input"));
      const answer = yield* models.complete(chain, request);
      summary = textOf(rewritten(answer, rewriteFor(registry, "output") ?? String)).trim();
      if (!summary) {
        const fix = "Try again, or set agents.defaults.compaction.model.";
        return yield* new ModelError({ code: "compaction_failed", message: "The model gave an empty summary.", fix });
      }
    }
    return summary;
  });

  return Effect.fnUntraced(function* (job: CompactionJob) {
    const { conversation, count: compactedCount, context } = job;
    const { agentId, sessionKey, sessionId } = conversation.entry;
    const messages = conversation.messages("plain");
    const tokensBefore = tokensOf(messages);
    if (compactedCount === 0) return { compactedCount, tokensBefore, tokensAfter: tokensBefore, notices: [] };
    const model = config.settings.agents?.defaults?.compaction?.model;
    const chain = model ? yield* models.resolve({ agentId, model }) : job.chain;

    const size = { messageCount: messages.length, tokenCount: tokensBefore };
    const before = yield* internal.send("session:compact:before", { sessionId, ...size }, sessionKey);
    yield* hooks.run(
      "before_compaction",
      { ...size, compactingCount: compactedCount, messages: copyData([...messages]) },
      context,
    );

    let pieceChars = chain[0].contextWindow * CHARS_PER_TOKEN;
    const summary = yield* Effect.retry(
      Effect.suspend(() => {
        pieceChars = Math.floor(pieceChars / 2);
        return summarise(job, chain, pieceChars);
      }),
      { times: MAX_HALVINGS, while: ({ code }) => code === "model_context_full" },
    );
    yield* conversation.compact(summary, compactedCount);

    const left = conversation.messages("plain");
    const counts = { compactedCount, tokensBefore, tokensAfter: tokensOf(left) };
    const sizeAfter = { messageCount: left.length, tokenCount: counts.tokensAfter };
    const after = yield* internal.send("session:compact:after", { sessionId, ...sizeAfter, ...counts }, sessionKey);
    yield* hooks.run("after_compaction", { ...sizeAfter, compactedCount }, context);
    return { ...counts, notices: [...before.messages, ...after.messages] };
  });
});
