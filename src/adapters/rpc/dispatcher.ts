import * as Cause from "effect/Cause";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import type * as Schema from "effect/Schema";
import type { OperatorScope } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { HostUnavailable } from "../../domain/errors.js";
import { holdsScope } from "../../domain/gateway/events.js";
import { type Answer, type Client, NODE_METHODS } from "../../domain/gateway/methods.js";
import { nearest } from "../../domain/text.js";
import type { HostServices, Ports } from "../../services/all.js";
import { type MethodCall, PluginMethods } from "../../services/gateway/plugin-methods.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Chat } from "../../services/turns/chat.js";
import { HostOperations } from "./groups/all.js";
import { hostHandlers } from "./handlers/all.js";
import { Access } from "./operation.js";
import type { OperationError } from "./operation-error.js";
import { asOperationError, missingScope, readParams, refusal, tooDeep } from "./refusals.js";

/** The one way to a method, the host's or a plugin's. Scopes, params and admission are checked here and nowhere else. */
export interface Dispatcher {
  readonly methods: () => ReadonlyArray<string>;
  readonly call: (call: MethodCall) => Effect.Effect<Answer, OperationError>;
  /** Refuses new work, and waits for the calls that it has admitted and for runs, for as long as a drain may. */
  readonly drain: Effect.Effect<void>;
}

type Attempt<A> = Effect.Effect<A, Problem | OperationError>;

interface Method {
  readonly scope: OperatorScope | null;
  readonly run: (call: MethodCall) => Attempt<Answer>;
}

export const makeDispatcher: Effect.Effect<Dispatcher, never, HostServices | Ports> = Effect.gen(function* () {
  const activity = yield* Activity;
  const pluginMethods = yield* PluginMethods;
  const chat = yield* Chat;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const handlers = yield* hostHandlers;

  // A gateway may close while its host goes on, so it keeps a count of its own.
  const idle = yield* Effect.makeLatch(true);
  let underWay = 0;
  let isClosing = false;
  const counted = (start: () => Attempt<Answer>): Attempt<Answer> =>
    Effect.uninterruptibleMask((restore) => {
      if (isClosing) return new HostUnavailable("host_closed");
      if (++underWay === 1) idle.unsafeClose();
      const leave = Effect.suspend(() => (--underWay === 0 ? idle.open : Effect.void));
      return Effect.ensuring(restore(Effect.suspend(start)), leave);
    });
  // A run outlives the call that began it, and its client has yet to hear how it ends.
  const runsEnded = Effect.suspend(() =>
    Effect.forEach(chat.active(), ({ runId }) => Effect.ignore(chat.wait(runId)), { discard: true }),
  );
  const drain = Effect.suspend(() => {
    isClosing = true;
    return underWay === 0 && chat.active().length === 0
      ? Effect.void
      : activity.drain(Effect.zipRight(idle.await, runsEnded));
  });

  const ofHost = new Map<string, Method>();
  for (const { _tag: name, payloadSchema, annotations } of HostOperations.requests.values()) {
    const { scope, skipsAdmission } = Context.unsafeGet(annotations, Access);
    const handler = handlers[name] as (
      payload: unknown,
      client: Client,
      again: MethodCall["onFurtherAnswer"],
    ) => Attempt<unknown>;
    const run = ({ request, client, onFurtherAnswer }: MethodCall): Attempt<Answer> => {
      const work = readParams(name, payloadSchema as Schema.Schema.AnyNoContext, request.params).pipe(
        Effect.flatMap((params) => handler(params, client, onFurtherAnswer)),
        Effect.map((payload) => ({ ok: true, payload })),
      );
      return skipsAdmission ? work : counted(() => activity.admit(work));
    };
    ofHost.set(name, { scope, run });
  }

  const ofPlugin = (name: string): Method | undefined => {
    const method = pluginMethods.find(name);
    if (!method) return undefined;
    const start = (call: MethodCall): Attempt<Answer> => {
      const refused = tooDeep(name, call.request.params) ?? activity.refusal();
      if (refused) return refused;
      const handover = plugins.handover(method.pluginId);
      // The fiber may have yielded since the method was found.
      const live = handover ? undefined : pluginMethods.find(name);
      if (live?.scope === method.scope) return live.start(call);
      // The next generation may lack the method, or ask for another scope.
      return Effect.zipRight(handover ?? Effect.void, attempt(call));
    };
    return { scope: method.scope, run: (call) => counted(() => start(call)) };
  };

  const methods = (): ReadonlyArray<string> => [...ofHost.keys(), ...pluginMethods.names()];

  /** As in OpenClaw, only an admin is told that a method does not exist. */
  const unknown: Method = {
    scope: "operator.admin",
    run: ({ request: { method } }) => {
      if (NODE_METHODS.includes(method)) {
        const message = `Only a node may call ${method}.`;
        return refusal("FORBIDDEN", { code: "role_refused", message, fix: 'Connect with the role "node".' });
      }
      const guess = nearest(method, methods());
      const fix = guess ? `Did you mean "${guess}"?` : 'If it is a plugin\'s, run "chela plugins doctor".';
      return Effect.fail({ code: "method_not_found", message: `unknown method: ${method}`, fix });
    },
  };

  const attempt = (call: MethodCall): Attempt<Answer> =>
    Effect.suspend(() => {
      const { scope, run } = ofHost.get(call.request.method) ?? ofPlugin(call.request.method) ?? unknown;
      return scope === null || holdsScope(call.client.connect.scopes, scope) ? run(call) : missingScope(scope);
    });

  const crashed = (method: string, defect: unknown): OperationError => {
    reporter.log({ level: "error", source: "gateway", message: `${method}: ${Cause.pretty(Cause.die(defect))}` });
    return refusal("UNAVAILABLE", {
      code: "method_failed",
      message: `${method} failed.`,
      fix: "See the gateway's log.",
    });
  };

  return {
    methods,
    drain,
    call: (call) =>
      attempt(call).pipe(
        Effect.mapError(asOperationError),
        Effect.catchAllDefect((defect) => crashed(call.request.method, defect)),
      ),
  };
});
