import * as Effect from "effect/Effect";
import { asModelError, type ModelRef } from "../../domain/models/model.js";
import type { AgentRuntimes, HarnessRun, RuntimeStep } from "../../services/turns/agent-runtimes.js";
import { candidatesOf, firstOf } from "./candidates.js";
import { type Parts, type RuntimeNeeds, services } from "./parts.js";

type Engine = Omit<AgentRuntimes["Type"], "harnessRun">;

const delegation = Effect.promise(() => import("./delegation.js"));
const sideQuestions = Effect.promise(() => import("./side-question.js"));

/** Every turn passes through here, so the code for backends and harnesses is imported only when one is reached. */
export const makeEngine = (harnessRuns: Set<HarnessRun>): Effect.Effect<Engine, never, RuntimeNeeds> =>
  Effect.map(services, (given) => {
    const parts: Parts = { ...given, harnessRuns, lanes: new Map() };
    return {
      through: (choice, take, mayFallTo) =>
        firstOf(
          parts,
          choice,
          ({ kind, open }) =>
            kind === "chain"
              ? Effect.flatMap(open, (chain) => take({ chain }))
              : Effect.flatMap(Effect.zip(open, delegation), ([runtime, { delegateOf }]) =>
                  take({ delegate: delegateOf(parts, runtime) }),
                ),
          mayFallTo,
        ),

      modelFor: (choice) =>
        firstOf(
          parts,
          choice,
          ({ kind, open }): RuntimeStep<ModelRef> =>
            kind === "chain" ? Effect.map(open, ([model]) => model) : Effect.map(open, ({ model }) => model),
        ).pipe(Effect.mapError(asModelError)),

      askAside: (request) => Effect.flatMap(sideQuestions, ({ askAside }) => askAside(parts, request)),

      compact: ({ agentId, sessionKey }, instructions) =>
        Effect.gen(function* () {
          const { providerOverride: provider, modelOverride: model } = (yield* parts.store.get(sessionKey)) ?? {};
          const [first] = yield* candidatesOf(parts, { agentId, provider, model });
          if (first?.kind !== "delegate") return undefined;
          yield* parts.sessions.hold(sessionKey);
          const entry = yield* parts.store.get(sessionKey);
          return entry?.messageCount ? yield* (yield* first.open).compact(entry, instructions) : undefined;
        }).pipe(Effect.scoped, parts.activity.admit),
    };
  });
