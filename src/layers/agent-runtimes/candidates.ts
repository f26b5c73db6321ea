import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { AUTO, BUILT_IN, backendSettings, runtimeAskedFor } from "../../domain/agent-runtimes/policy.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { chosenRefs, refOf } from "../../domain/models/choice.js";
import { type ModelChain, type ModelChoice, ModelError, type ModelRef } from "../../domain/models/model.js";
import { TurnError } from "../../domain/turns/turn.js";
import type { RuntimeStep } from "../../services/turns/agent-runtimes.js";
import type { Parts } from "./parts.js";
import type { Runtime } from "./runtime.js";

/** A leg that is opened only when its turn comes, so that a broken fall-back does not stop a primary that works. */
type Candidate =
  | { readonly kind: "chain"; readonly open: RuntimeStep<ModelChain> }
  | { readonly kind: "delegate"; readonly open: RuntimeStep<Runtime> };

const backendNamed = Effect.fnUntraced(function* (parts: Parts, agentId: string, ref: ModelRef, id: string) {
  const [registration] = yield* parts.providers.find("registerCliBackend", id);
  if (!registration && backendSettings(parts.config.settings, id) === undefined) return undefined;
  return Effect.flatMap(
    Effect.promise(() => import("./cli/backend.js")),
    ({ openBackend }) => openBackend(parts, { id, agentId, ref, registration }),
  );
});

const unavailable = (ref: ModelRef, id: string): TurnError =>
  new TurnError({
    code: "runtime_unavailable",
    message: `${refOf(ref)} has the agentRuntime "${id}", and no harness or CLI backend goes by that id.`,
    fix: `Install and enable its plugin, or set the id to "${BUILT_IN}".`,
  });

/** The way to a model's runtime. Nothing for the host's own loop. */
const runtimeFor = Effect.fnUntraced(function* (parts: Parts, agentId: string, ref: ModelRef) {
  const asked = runtimeAskedFor(parts.config.settings, agentId, ref);
  const isForced = asked !== AUTO && asked !== BUILT_IN;
  const backend = backendNamed(parts, agentId, ref, isForced ? asked : ref.provider);
  const byPrefix = isForced ? undefined : yield* backend;
  if (byPrefix || asked === BUILT_IN) return byPrefix;
  const harnesses = yield* parts.providers.find("registerAgentHarness", isForced ? asked : undefined);
  if (harnesses.length === 0) return isForced ? ((yield* backend) ?? Effect.fail(unavailable(ref, asked))) : undefined;
  const { claimOf } = yield* Effect.promise(() => import("./harness/claim.js"));
  return yield* claimOf(parts, harnesses, { agentId, ref, asked });
});

/** The legs of a choice's chain, in order. There is always one. */
export const candidatesOf = Effect.fnUntraced(function* (parts: Parts, choice: ModelChoice) {
  const chainOf = (refs?: ModelChoice["refs"]): Candidate => ({
    kind: "chain",
    open: Effect.suspend(() => parts.models.resolve({ ...choice, refs })),
  });
  const manifests = parts.catalog.plugins.flatMap(({ enablement, manifest }) => (enablement.enabled ? manifest : []));
  // `Models` says what is wrong with a choice that cannot be read.
  const refs: ReadonlyArray<ModelRef> = Either.getOrElse(
    chosenRefs(parts.config.settings, choice, manifests),
    () => [],
  );
  const runtimes = yield* Effect.forEach(refs, (ref) => runtimeFor(parts, choice.agentId, ref));
  if (!runtimes.some(Boolean)) return [chainOf()];
  return refs.flatMap((ref, index): ReadonlyArray<Candidate> => {
    const open = runtimes[index];
    if (open) return [{ kind: "delegate", open }];
    if (index > 0 && !runtimes[index - 1]) return [];
    const end = runtimes.findIndex((other, at) => at > index && other);
    return [chainOf([ref, ...refs.slice(index + 1, end < 0 ? undefined : end)])];
  });
});

/** As within one chain, the first failure leads, since that is the one to mend. */
export const firstOf = Effect.fnUntraced(function* <A>(
  parts: Parts,
  choice: ModelChoice,
  take: (candidate: Candidate) => RuntimeStep<A>,
  mayFallTo: (next: Candidate["kind"]) => boolean = () => true,
) {
  const failures: ModelError[] = [];
  for (const candidate of yield* candidatesOf(parts, choice)) {
    const last = failures.at(-1);
    if (last && !mayFallTo(candidate.kind)) continue;
    if (last) parts.reporter.incident({ ...problemOf(last), level: "warn", message: `${last.message} Falling back.` });
    const outcome = yield* Effect.either(take(candidate));
    if (Either.isRight(outcome) || outcome.left._tag !== "ModelError") return yield* outcome;
    failures.push(outcome.left);
  }
  const message = failures.map((failure) => failure.message).join(" Then: ");
  return yield* new ModelError({ ...(failures[0] as ModelError), message });
});
