import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Scope from "effect/Scope";
import type { OperatorScope } from "../../domain/contract/values.js";
import type { Subscriber } from "../../domain/gateway/events.js";
import { jsonCopy, localClient, requestError } from "../../domain/gateway/methods.js";
import { once } from "../../domain/once.js";
import { anything, boolean, listOf, oneOf, only, optional, text, where } from "../../domain/shape.js";
import { type LocalCall, LocalGateway } from "../../services/gateway/local-gateway.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import type { Gateway } from "../http/gateway.js";
import { configCheck, signal } from "../presets/argument-checks.js";
import type { OpenHost } from "../presets/promise-core.js";
import type { Host } from "../presets/promise-host.js";
import { fetch, nextTurn } from "./real-time.js";

export interface FetchOptions extends RequestInit {
  /** Sends the gateway's token, as a route with `auth: "gateway"` needs. */
  readonly signIn?: boolean;
}

export interface HeardEvent {
  readonly event: string;
  readonly payload: unknown;
}

export interface TestGateway {
  /** Calls a gateway method, a plugin's or the host's, and gives its payload. The caller is an admin, unless `scopes` says less. */
  call<Payload = unknown>(
    method: string,
    params?: unknown,
    options?: { readonly scopes?: ReadonlyArray<OperatorScope>; readonly signal?: AbortSignal },
  ): Promise<Payload>;
  /** Requests a path, such as a plugin's route. Redirects are not followed. The first request opens a loopback port. */
  fetch(path: string, options?: FetchOptions): Promise<Response>;
}

export interface ServedGateway extends TestGateway {
  /** Resolves once the calls made so far have reached the host. The first has to wait for imports. */
  delivered(): Promise<unknown>;
}

const SCOPES: Record<OperatorScope, true> = {
  "operator.admin": true,
  "operator.write": true,
  "operator.read": true,
  "operator.approvals": true,
  "operator.questions": true,
  "operator.pairing": true,
  "operator.talk": true,
  "operator.talk.secrets": true,
};

const checkCall = configCheck({
  method: text,
  options: only({ scopes: optional(listOf(oneOf(...Object.keys(SCOPES)))), signal }),
});

const REQUEST_INIT =
  "method headers signal redirect duplex cache credentials dispatcher integrity keepalive mode priority referrer referrerPolicy window";

const checkFetch = configCheck({
  path: where((given) => typeof given === "string" && !/^https?:/.test(given), 'must be a path, such as "/hook"'),
  options: only({
    signIn: optional(boolean),
    // `fetch` would send "[object Object]".
    body: where(
      (given) => !(Array.isArray(given) || given?.constructor === Object) || Symbol.asyncIterator in Object(given),
      "must be text or bytes: use JSON.stringify",
    ),
    ...Object.fromEntries(REQUEST_INIT.split(" ").map((key) => [key, anything])),
  }),
});

const connId = "test";

/** The client that makes the test's calls. `events` gains all that it hears, as an admin. */
export const testClient = (events: HeardEvent[]): Subscriber => ({
  connId,
  scopes: ["operator.admin"],
  caps: [],
  send: ({ event, payload }) => void events.push({ event, payload: jsonCopy(payload) }),
});

/** Has the host serve as a gateway with no port. */
export const serveInProcess = async (open: OpenHost, host: Host): Promise<ServedGateway> => {
  const { services, scope, settle } = open;
  let isCalled = false;
  const dispatcher = once(async () => {
    const { makeDispatcher } = await import("../rpc/dispatcher.js");
    const { refusedAnswer } = await import("../gateway/frames.js");
    const { call } = await settle(Effect.provide(makeDispatcher, services));
    return ((request) => Effect.merge(Effect.mapError(call(request), refusedAnswer))) satisfies LocalCall;
  });
  const call: LocalCall = (request) => Effect.flatMap(Effect.promise(dispatcher), (send) => send(request));
  const token = crypto.randomUUID();
  const listening = once((): Promise<Gateway> => host.listen({ port: 0, bind: "loopback", auth: "token", token }));

  const serving = Effect.zipRight(
    Context.get(services, LocalGateway).offer(call),
    Context.get(services, Lifecycle).serve({ port: 0, reachable: false }),
  );
  await settle(Scope.extend(serving, scope));

  return {
    delivered: async () => isCalled && dispatcher().then(nextTurn),
    call: async (method, params, options = {}) => {
      checkCall(method, options);
      isCalled = true;
      const { scopes = ["operator.admin"], signal } = options;
      const client = { ...localClient("test", scopes), connId };
      const request = { id: crypto.randomUUID(), method, params: jsonCopy(params) };
      const answer = await settle(call({ client, request }), signal);
      if (!answer.ok) throw requestError(answer);
      return jsonCopy(answer.payload) as never;
    },
    fetch: async (path, options = {}) => {
      checkFetch(path, options);
      const { signIn, ...init } = options;
      const headers = new Headers(init.headers);
      if (signIn) headers.set("authorization", `Bearer ${token}`);
      const { url } = await listening();
      return fetch(`${url}/${path.replace(/^\//, "")}`, { redirect: "manual", ...init, headers });
    },
  };
};
