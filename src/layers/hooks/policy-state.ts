import * as Effect from "effect/Effect";
import type { JsonValue } from "../../domain/contract/values.js";
import type { Handlers } from "../../domain/hooks/handlers.js";
import { extensionState } from "../../domain/sessions/extensions.js";
import { RunningHost } from "../../services/host/running-host.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { isThenable } from "../bridge/plugin-call.js";

type Policy = Handlers["policies"][number];

/**
 * Gives a trusted policy `ctx.getSessionExtension`, which reads the store only when it is called. If the store cannot
 * answer, the policy has failed, even if it catches the error: it would have judged without its state.
 */
export const makeWithSessionState: Effect.Effect<(policy: Policy) => Policy, never, RunningHost | SessionStore> =
  Effect.zipWith(RunningHost, SessionStore, ({ callSync }, store) => (policy) => ({
    ...policy,
    call: (event, context) => {
      const { sessionKey } = context;
      let fault: unknown;
      context.getSessionExtension = (namespace): JsonValue | undefined => {
        if (!sessionKey) return undefined;
        try {
          return extensionState(callSync(store.get(sessionKey)), policy.owner.id, String(namespace).trim());
        } catch (thrown) {
          fault = thrown;
          throw thrown;
        }
      };
      const vetted = (answer: unknown): unknown => {
        if (fault) throw fault;
        return answer;
      };
      const answer = policy.call(event, context);
      return isThenable(answer) ? Promise.resolve(answer).then(vetted) : vetted(answer);
    },
  }));
