import * as Effect from "effect/Effect";
import type { AgentRuntimeHost, HarnessHookName, RunIds } from "../../../domain/contract/agent-runtimes.js";
import { guidanceFor } from "../../../domain/prompts/guidance.js";
import { normalizeResult, withheldResult } from "../../../domain/tools/result.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { HookDecisions } from "../../../services/plugins/hook-decisions.js";
import { Plugins } from "../../../services/plugins/plugins.js";
import { AgentRuntimes, type HarnessRun } from "../../../services/turns/agent-runtimes.js";

/** The host fires these for every run, whatever carries it out. */
const OF_EVERY_RUN: ReadonlyArray<HarnessHookName> = ["agent_end", "llm_input", "llm_output"];

export const makeAgentRuntimeHost: Effect.Effect<AgentRuntimeHost, never, RunningHost> = Effect.map(
  RunningHost,
  (running) => {
    const runOf = (which: RunIds): HarnessRun | undefined => running.built(AgentRuntimes)?.harnessRun(which);

    return {
      toolsOf: (which) => runOf(which)?.tools(),

      guidance: (surface, withGlobal) => guidanceFor(running.registry(), surface, withGlobal),

      observe: async (name, event, context) => {
        const run = runOf(context);
        if (run && (OF_EVERY_RUN.includes(name) || run.hasCalled(event.toolCallId))) return;
        const fired = Effect.flatMap(HookDecisions, (hooks) => hooks.run(name, event as never, context as never));
        await running.call(Effect.ignore(fired));
      },

      middleware: async (event, context) => {
        if (runOf(context)?.hasCalled(event.toolCallId)) return event.result;
        const runtime = context.runtime === "codex" ? "codex" : "openclaw";
        const passed = Effect.gen(function* () {
          yield* (yield* Plugins).ensure({ for: "hooks" });
          const given = { ...event, result: normalizeResult(event.result) };
          return yield* (yield* HookDecisions).middleware(given, { ...context, runtime });
        });
        return running.call(Effect.catchTag(passed, "HookError", () => Effect.succeed(withheldResult())));
      },
    };
  },
);
