import * as Effect from "effect/Effect";
import type { ActionApi } from "../../domain/contract/sessions.js";
import { copyData, formatIssues, isRecord } from "../../domain/data.js";
import { about, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { emittedShape } from "../../domain/sessions/agent-events.js";
import { injectionShape } from "../../domain/sessions/injection.js";
import { storedKey } from "../../domain/sessions/keys.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { type Enqueued, Injections } from "../../services/sessions/injections.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { RunContexts } from "../../services/turns/run-contexts.js";

/** A subscriber may emit, and so hear itself. */
const MAX_NESTED_EVENTS = 4;

/** Injections, agent events and run context, for one generation at a time. */
export const makeWorkflowActions = Effect.gen(function* () {
  const config = yield* HostConfig;
  const contexts = yield* RunContexts;
  const events = yield* AgentEvents;
  const injections = yield* Injections;
  const reporter = yield* Reporter;
  const { run } = yield* RunningHost;
  let nested = 0;

  const enqueue: (owner: Owner) => ActionApi["enqueueNextTurnInjection"] = (owner) => async (request) => {
    const answer = (sessionKey: string, { enqueued, id, refusal }: Enqueued) => {
      if (refusal) reporter.incident(about(owner, "warn", problemOf(refusal), "enqueueNextTurnInjection()"));
      return { enqueued, id, sessionKey };
    };
    const issue = injectionShape(request);
    if (issue) {
      const message = `Refused: ${formatIssues([issue], ["injection"])}.`;
      const refusal = { code: "request_invalid", message, fix: "Correct the call." } as const;
      return answer(request?.sessionKey, { enqueued: false, id: "", refusal });
    }
    const sessionKey = storedKey(config.roster, request.sessionKey, request.agentId);
    return answer(sessionKey, await run(injections.enqueue(owner, { ...request, sessionKey })));
  };

  const emit: (owner: Owner) => ActionApi["emitAgentEvent"] = (owner) => (event) => {
    const issue = emittedShape(owner)(event);
    if (issue) return { emitted: false, reason: formatIssues([issue], ["event"]) };
    if (nested >= MAX_NESTED_EVENTS) return { emitted: false, reason: "events are being emitted in a loop" };
    const stream = event.stream.trim();
    const given = copyData(event.data);
    const data = { ...(isRecord(given) ? given : { value: given }), pluginId: owner.id, pluginName: owner.name };
    const sessionKey = event.sessionKey?.trim() && storedKey(config.roster, event.sessionKey);
    nested++;
    try {
      events.emit({ runId: event.runId.trim(), stream, data, ...(sessionKey && { sessionKey }) });
    } finally {
      nested--;
    }
    return { emitted: true, stream };
  };

  return (owner: Owner): Partial<ActionApi> => ({
    enqueueNextTurnInjection: enqueue(owner),
    emitAgentEvent: emit(owner),
    ...contexts.of(owner.id),
  });
});
