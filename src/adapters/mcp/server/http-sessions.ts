import type { ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Runtime from "effect/Runtime";
import * as Scope from "effect/Scope";
import type { Caller } from "../../../domain/tools/call.js";
import { MAX_SESSIONS, SESSION_IDLE_MS } from "./limits.js";
import { serveTools, type ToolServerNeeds } from "./tool-server.js";

const SWEEP_MS = 60_000;

interface Session {
  readonly id: string;
  readonly transport: StreamableHTTPServerTransport;
  readonly scope: Scope.CloseableScope;
  /** Its requests and streams that have not ended. */
  open: number;
  idleSince: number;
}

/** Both give a session's transport, and count the session as busy until `response` has ended. */
interface HttpSessions {
  /** Nothing if there is no room. */
  readonly begin: (response: ServerResponse) => Promise<StreamableHTTPServerTransport | undefined>;
  readonly resume: (id: string, response: ServerResponse) => StreamableHTTPServerTransport | undefined;
}

/** Many clients leave without a word, so a session ends when it has been idle for long, or its place is needed. */
export const makeHttpSessions = (caller: Caller): Effect.Effect<HttpSessions, never, ToolServerNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const clock = yield* Effect.clock;
    const run = Runtime.runPromise(yield* Effect.runtime<ToolServerNeeds>());
    const sessions = new Map<string, Session>();

    const close = ({ id, scope }: Session): Effect.Effect<void> =>
      sessions.delete(id) ? Scope.close(scope, Exit.void) : Effect.void;
    const end = (session: Session): void => void run(close(session));
    const idle = (): Session[] => [...sessions.values()].filter(({ open }) => open === 0);

    const hold = (session: Session, response: ServerResponse): StreamableHTTPServerTransport => {
      session.open += 1;
      const release = (): void => {
        session.open -= 1;
        session.idleSince = clock.unsafeCurrentTimeMillis();
        // The transport refused the request that was to begin it.
        if (session.transport.sessionId === undefined) end(session);
      };
      if (response.closed) release();
      else response.once("close", release);
      return session.transport;
    };

    const sweep = Effect.sync(() => {
      const now = clock.unsafeCurrentTimeMillis();
      for (const session of idle()) if (now - session.idleSince >= SESSION_IDLE_MS) end(session);
    });
    yield* Effect.addFinalizer(() =>
      Effect.forEach([...sessions.values()], close, { concurrency: "unbounded", discard: true }),
    );
    yield* Effect.forkScoped(Effect.interruptible(Effect.forever(Effect.delay(sweep, SWEEP_MS))));

    return {
      begin: async (response) => {
        if (sessions.size >= MAX_SESSIONS) {
          const [longestIdle] = idle().sort((one, other) => one.idleSince - other.idleSince);
          if (!longestIdle) return undefined;
          end(longestIdle);
        }
        const id = crypto.randomUUID();
        const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
        const session: Session = { id, transport, scope: Effect.runSync(Scope.make()), open: 0, idleSince: 0 };
        sessions.set(id, session);
        transport.onclose = () => end(session);
        hold(session, response);
        const served = serveTools(transport, caller, { onCancelled: (request) => transport.closeSSEStream(request) });
        await run(Scope.extend(served, session.scope));
        return transport;
      },
      resume: (id, response) => {
        const session = sessions.get(id);
        return session && hold(session, response);
      },
    };
  });
