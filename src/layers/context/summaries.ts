import * as Effect from "effect/Effect";
import { compactionMs } from "../../domain/context/settings.js";
import type { Message } from "../../domain/contract/messages.js";
import { copyData, isText } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { type ModelChain, ModelError } from "../../domain/models/model.js";
import type { RunOrigin } from "../../domain/plugins/owner.js";
import type { ProviderFault } from "../../domain/plugins/provider-fault.js";
import { CHARS_PER_TOKEN, piecesOf, SUMMARY_TASK, summaryPrompt } from "../../domain/turns/compaction.js";
import { textOf } from "../../domain/turns/messages.js";
import { rewriteFor, rewritten, rewrittenRequest } from "../../domain/turns/transforms.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";
import { Models } from "../../services/turns/models.js";
import type { RunError } from "../../services/turns/runs.js";

interface SummaryJob {
  readonly agentId: string;
  readonly origin: RunOrigin;
  readonly messages: ReadonlyArray<Message>;
  readonly previousSummary: string | undefined;
  /** Who writes it, unless the config names a provider or another model. */
  readonly chain: ModelChain;
  readonly instructions: string | undefined;
}

export type SummaryNeeds = HostConfig | Models | Plugins | Providers | Reporter;

/** How often the pieces are halved for a model whose context is smaller than its settings say. */
const MAX_HALVINGS = 4;

const wasCutShort = ({ code, thrown }: ProviderFault): boolean =>
  code === "provider_timeout" || ["AbortError", "TimeoutError"].includes(Object(thrown).name);

/** A summary by the compaction provider, if there is one and it gives any, and otherwise by a model. */
export const makeSummariser: Effect.Effect<
  (job: SummaryJob) => Effect.Effect<string, ModelError | RunError>,
  never,
  SummaryNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const models = yield* Models;
  const plugins = yield* Plugins;
  const providers = yield* Providers;
  const reporter = yield* Reporter;

  const inPieces = Effect.fnUntraced(function* (job: SummaryJob, chain: ModelChain, pieceChars: number) {
    const { registry } = plugins.current();
    let summary = job.previousSummary ?? "";
    for (const piece of piecesOf(job.messages, pieceChars)) {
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

  const byModel = Effect.fnUntraced(function* (job: SummaryJob) {
    const model = config.settings.agents?.defaults?.compaction?.model;
    const chain = model ? yield* models.resolve({ agentId: job.agentId, model }) : job.chain;
    let pieceChars = chain[0].contextWindow * CHARS_PER_TOKEN;
    return yield* Effect.retry(
      Effect.suspend(() => {
        pieceChars = Math.floor(pieceChars / 2);
        return inPieces(job, chain, pieceChars);
      }),
      { times: MAX_HALVINGS, while: ({ code }) => code === "model_context_full" },
    );
  });

  const passOver = (why: string, pluginId?: string): undefined =>
    void reporter.incident({
      level: "warn",
      code: "compaction_provider_failed",
      pluginId,
      message: `A model writes the summary instead. ${why}`,
      fix: "Mend or enable the plugin, or change agents.defaults.compaction.provider.",
    });

  const byProvider = Effect.fnUntraced(function* ({ messages, previousSummary, instructions, origin }: SummaryJob) {
    const settings = config.settings.agents?.defaults?.compaction;
    if (!isText(settings?.provider)) return undefined;
    const { provider: id, identifierPolicy = "strict", identifierInstructions } = settings;
    const what = `The compaction provider "${id}"`;
    const [found] = yield* providers.find("registerCompactionProvider", id);
    if (!found) return passOver(`${what} is not registered.`);
    const { owner, args } = found;
    const params = {
      messages: copyData([...messages]),
      previousSummary,
      customInstructions: instructions,
      summarizationInstructions: { identifierPolicy, ...(identifierInstructions && { identifierInstructions }) },
    };
    const call = { what, timeoutMs: compactionMs(settings), origin };
    return yield* providers
      .call(owner, call, (signal) => args[0].summarize({ ...params, signal }))
      .pipe(
        Effect.map((given) => (isText(given) ? given.trim() : passOver(`${what} gave no text.`, owner.id))),
        Effect.catchTag("ProviderFault", (fault) =>
          wasCutShort(fault)
            ? new ModelError({ ...problemOf(fault), code: "compaction_failed" })
            : Effect.sync(() => passOver(fault.message, owner.id)),
        ),
      );
  });

  return (job) => Effect.flatMap(byProvider(job), (summary) => (summary ? Effect.succeed(summary) : byModel(job)));
});
