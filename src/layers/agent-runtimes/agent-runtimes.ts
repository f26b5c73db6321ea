import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { AgentRuntimes, type HarnessRun } from "../../services/turns/agent-runtimes.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { RuntimeNeeds } from "./parts.js";

const ID_KINDS = ["runId", "sessionId", "sessionKey"] as const;

export const agentRuntimesLayer: Layer.Layer<AgentRuntimes, never, RuntimeNeeds> = Layer.effect(
  AgentRuntimes,
  Effect.gen(function* () {
    const harnessRuns = new Set<HarnessRun>();
    const engine = yield* onFirstUse(
      () => import("./engine.js"),
      ({ makeEngine }) => makeEngine(harnessRuns),
    );
    return {
      through: (...args) => Effect.flatMap(engine, ({ through }) => through(...args)),
      modelFor: (choice) => Effect.flatMap(engine, ({ modelFor }) => modelFor(choice)),
      askAside: (request) => Effect.flatMap(engine, ({ askAside }) => askAside(request)),
      compact: (...args) => Effect.flatMap(engine, ({ compact }) => compact(...args)),
      harnessRun: (which) => {
        const kind = ID_KINDS.find((key) => which[key]);
        // A harness may still be winding up a run of that session that was aborted.
        return kind && [...harnessRuns].findLast(({ ids }) => ids[kind] === which[kind]);
      },
    };
  }),
);
