import * as Effect from "effect/Effect";
import type { EventsRuntime } from "../../domain/contract/runtime-sessions.js";
import { mapStrings } from "../../domain/data.js";
import { sanitised } from "../../domain/sessions/agent-events.js";
import { Reporter } from "../../services/host/reporter.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { AgentEvents } from "../../services/turns/agent-events.js";
import { tell } from "../bridge/listener.js";
import type { RuntimeUser } from "./user.js";

export const makeEventsRuntime = Effect.gen(function* () {
  const events = yield* AgentEvents;
  const reporter = yield* Reporter;
  const store = yield* SessionStore;

  return (user: RuntimeUser): EventsRuntime => {
    const listen = <A>(
      name: string,
      subscribe: (hear: (given: A) => void) => () => void,
      hear: (given: A) => unknown,
    ) => {
      const stop = subscribe((given) => void tell(reporter, user, `${name}()`, () => hear(given)));
      const takeBack = user.onEnd(stop);
      return (): void => {
        stop();
        takeBack();
      };
    };
    return {
      onAgentEvent: (listener) =>
        listen("onAgentEvent", events.subscribe, (event) => listener({ ...sanitised(event, reporter.redact) })),
      onSessionTranscriptUpdate: (listener) =>
        listen("onSessionTranscriptUpdate", store.onAppend, ({ entry, message, position }) => {
          const target = { agentId: entry.agentId, sessionKey: entry.sessionKey, sessionId: entry.sessionId };
          return listener({
            ...target,
            target,
            message: mapStrings(message, reporter.redact),
            messageSeq: position + 1,
          });
        }),
    };
  };
});
