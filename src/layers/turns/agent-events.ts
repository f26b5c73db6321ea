import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type AgentEvent, endsRun } from "../../domain/turns/events.js";
import { AgentEvents } from "../../services/turns/agent-events.js";

/** Plugins may emit under run ids of their own, which never end. Past this many, the longest silent is forgotten. */
const MAX_RUNS = 10_000;

export const agentEventsLayer: Layer.Layer<AgentEvents> = Layer.effect(
  AgentEvents,
  Effect.map(Effect.clock, (clock) => {
    const listeners = new Set<(event: AgentEvent) => void>();
    const runs = new Map<string, Pick<AgentEvent, "seq" | "sessionKey" | "sessionId" | "agentId">>();
    return {
      emit: ({ runId, stream, data, ...ids }) => {
        const known = runs.get(runId);
        const run = { ...ids, ...known, seq: (known?.seq ?? 0) + 1 };
        runs.delete(runId);
        if (!endsRun({ stream, data })) runs.set(runId, run);
        if (runs.size > MAX_RUNS) runs.delete(runs.keys().next().value ?? "");
        const event = { runId, stream, data, ...run, ts: clock.unsafeCurrentTimeMillis() };
        for (const listener of listeners) listener(event);
      },
      subscribe: (listener) => {
        listeners.add(listener);
        return () => void listeners.delete(listener);
      },
    };
  }),
);
