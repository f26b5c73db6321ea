import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { AUTO, BUILT_IN, overridesRequests } from "../../../domain/agent-runtimes/policy.js";
import { problemOf } from "../../../domain/diagnostics/diagnostic.js";
import { refOf } from "../../../domain/models/choice.js";
import type { ModelRef } from "../../../domain/models/model.js";
import type { Registration } from "../../../domain/registrations/row.js";
import { TurnError } from "../../../domain/turns/turn.js";
import type { RuntimeStep } from "../../../services/turns/agent-runtimes.js";
import { callInto, type Parts } from "../parts.js";
import { type Runtime, sentence } from "../runtime.js";
import { harnessRuntime } from "./harness.js";

const SUPPORTS_MS = 10_000;

const priorityOf = (given: unknown): number => (Number.isFinite(given) ? Number(given) : 0);

/**
 * Asks harnesses whether they take a model, and gives the way to the one with the highest priority. Nothing leaves the
 * model to the host's loop, which a harness that the config names does only in so many words.
 */
export const claimOf = Effect.fnUntraced(function* (
  parts: Parts,
  harnesses: ReadonlyArray<Registration<"registerAgentHarness">>,
  { agentId, ref, asked }: { readonly agentId: string; readonly ref: ModelRef; readonly asked: string },
) {
  // A harness may serve a provider that nothing else knows.
  const [known] = yield* Effect.orElseSucceed(parts.models.resolve({ agentId, refs: [ref] }), () => []);
  const requestTransportOverrides = overridesRequests(parts.config.settings, agentId, ref) ? "present" : "none";
  const route = known && {
    modelProvider: { api: known.api, baseUrl: known.baseUrl, requestTransportOverrides } as const,
  };
  const context = { provider: ref.provider, modelId: ref.id, requestedRuntime: asked, ...route };

  const answers = yield* Effect.forEach(harnesses, (registration) =>
    Effect.gen(function* () {
      const [harness] = registration.args;
      const call = { what: `${harness.id}'s supports`, timeoutMs: SUPPORTS_MS };
      const said = yield* Effect.either(
        callInto(parts, registration.owner, call, () => harness.supports({ ...context })),
      );
      if (Either.isRight(said)) return { ...said.right, registration };
      if (said.left._tag !== "ModelError") return yield* said.left;
      parts.reporter.incident({ ...problemOf(said.left), level: "warn" });
      return { supported: false, reason: said.left.message, priority: 0, fallbackRuntime: undefined, registration };
    }),
  );
  const [best] = answers
    .filter(({ supported }) => supported === true)
    .sort(
      (one, other) =>
        priorityOf(other.priority) - priorityOf(one.priority) ||
        one.registration.args[0].id.localeCompare(other.registration.args[0].id, "en"),
    );
  if (best) return Effect.succeed(harnessRuntime(parts, best.registration, ref, known)) as RuntimeStep<Runtime>;

  const { reason, fallbackRuntime } = answers[0] ?? {};
  if (asked === AUTO || fallbackRuntime === BUILT_IN) return undefined;
  const message = sentence(
    parts.reporter.redact(`the harness ${asked} does not take ${refOf(ref)}${reason ? `: ${reason}` : ""}`),
  );
  const fix = "Choose a model that it takes, or change the agentRuntime.";
  return Effect.fail(new TurnError({ code: "runtime_unavailable", message, fix })) as RuntimeStep<Runtime>;
});
