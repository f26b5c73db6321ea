import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Random from "effect/Random";
import type { AssistantMessage } from "../../domain/contract/messages.js";
import { answerOf } from "../../domain/models/answer.js";
import { type ApiCall, CallFailure } from "../../domain/models/call.js";
import { errorOf, FAILOVER_REASONS, gistOf } from "../../domain/models/failures.js";
import type { CallObserver, ModelError, ModelRequest } from "../../domain/models/model.js";
import type { Route } from "../../domain/models/providers.js";
import { fittedRequest } from "../../domain/models/request.js";
import { askedWaitMs, DEFAULT_RETRIES, retryWaitMs } from "../../domain/models/retry.js";
import { textOf } from "../../domain/turns/messages.js";
import { rewriteWith, rewritten } from "../../domain/turns/transforms.js";
import { attempt } from "./attempt.js";
import { wireApi } from "./host-stream.js";
import type { ModelParts } from "./parts.js";
import { HOOK_TIMEOUT_MS } from "./plugin-access.js";
import { bringsStream, pluginApi } from "./plugin-stream.js";
import { shapedBy } from "./request-hooks.js";

/** What the requests for one answer share. */
export interface Listener extends Pick<CallObserver, "onRequest">, Pick<ApiCall, "onDelta"> {
  readonly hasHeardText: () => boolean;
}

/** A model, and the agent with whose login it is called. */
export interface Target {
  readonly route: Route;
  readonly agentId: string;
}

export const warn = ({ reporter }: ModelParts, { code, message, fix }: ModelError, sequel: string): void =>
  reporter.incident({ level: "warn", code, message: `${message} ${sequel}`, fix });

const prepare = Effect.fnUntraced(function* (parts: ModelParts, { route, agentId }: Target, asked: ModelRequest) {
  const { plugin, id } = route.provider;
  if (!plugin) return { api: yield* wireApi(parts, route), route, request: fittedRequest(asked, route) };
  const { origin } = asked;
  const { context, ...shaped } = yield* parts.plugins.call(
    plugin.owner,
    { what: `${id}'s preparation of the request`, timeoutMs: HOOK_TIMEOUT_MS, origin },
    () => shapedBy(plugin, route, asked, parts.plugins.contextFor(agentId)),
  );
  const api = bringsStream(plugin.args[0]) ? pluginApi(parts, plugin, context, origin) : yield* wireApi(parts, route);
  return { api, ...shaped };
});

/** With what the provider's plugin makes of it. If that fails, the host's own guess stands. */
const judged = (parts: ModelParts, { model, provider }: Route, failure: CallFailure): Effect.Effect<CallFailure> => {
  const { plugin } = provider;
  if (!plugin || failure.kind !== "reported") return Effect.succeed(failure);
  const [hooks] = plugin.args;
  const { kind, status, detail, headers } = failure;
  const context = { provider: provider.id, modelId: model.id, status, errorMessage: gistOf(detail) };
  const call = { what: `${provider.id}'s reading of an error`, timeoutMs: HOOK_TIMEOUT_MS };
  return parts.plugins
    .call(plugin.owner, call, async () =>
      (await hooks.matchesContextOverflowError?.(context))
        ? "context_overflow"
        : hooks.classifyFailoverReason?.(context),
    )
    .pipe(
      Effect.catchAll((error) => Effect.sync(() => warn(parts, error, "The host reads it alone."))),
      Effect.map((reason) => new CallFailure({ kind, status, detail, headers, verdict: FAILOVER_REASONS.get(reason) })),
    );
};

const retrying = Effect.fnUntraced(function* (parts: ModelParts, target: Target, asked: ModelRequest, to: Listener) {
  const { api, route, request } = yield* prepare(parts, target, asked);
  const credentials = yield* parts.auth.credentialsOf(route, target.agentId);
  const call = { route, credentials, request, onDelta: to.onDelta };
  for (let retried = 0; ; retried++) {
    const outcome = yield* Effect.either(attempt<CallFailure | ModelError>(api, call, to.onRequest));
    const now = yield* Clock.currentTimeMillis;
    if (Either.isRight(outcome)) return answerOf(outcome.right, target.route.model, asked.messages, now);
    if (outcome.left._tag === "ModelError") return yield* outcome.left;
    const failure = yield* judged(parts, route, outcome.left);
    const error = errorOf(route, failure, parts.reporter.redact, askedWaitMs(failure.headers, now), credentials.source);
    if (error.code === "model_auth_failed") yield* parts.auth.refused(route);
    const wait = retryWaitMs(failure, retried, now, yield* Random.next);
    const isSpent = retried >= (route.provider.maxRetries ?? DEFAULT_RETRIES);
    if (wait === undefined || isSpent || to.hasHeardText()) return yield* error;
    warn(parts, error, `Trying again in ${wait} ms.`);
    if (wait > 0) yield* Effect.sleep(wait);
  }
});

/** One model's answer. A replacement may span two deltas, so with output transforms the text is told only when whole. */
export const ask = (
  parts: ModelParts,
  target: Target,
  request: ModelRequest,
  listener: Listener,
): Effect.Effect<AssistantMessage, ModelError> => {
  const rewrite = rewriteWith(target.route.provider.plugin?.args[0].textTransforms?.output);
  if (!rewrite) return retrying(parts, target, request, listener);
  const onDelta: Listener["onDelta"] = (kind, delta) => kind === "thinking" && listener.onDelta(kind, delta);
  return retrying(parts, target, request, { ...listener, onDelta }).pipe(
    Effect.map((answer) => rewritten(answer, rewrite)),
    Effect.tap((answer) => textOf(answer) && listener.onDelta("text", textOf(answer))),
  );
};
