import * as Effect from "effect/Effect";
import { type ApiCall, CallFailure, type RawAnswer } from "../../domain/models/call.js";
import { messageOf } from "../../domain/text.js";
import type { ModelApi } from "../../services/ports/model-apis.js";
import type { Dialect } from "./dialect.js";
import { Exchange } from "./exchange.js";
import { optionsOf } from "./prompt.js";
import { Reading } from "./reading.js";

const converse = async (call: ApiCall, dialect: Dialect, exchange: Exchange): Promise<RawAnswer> => {
  const model = dialect.model(call.route.model.id);
  const options = { ...optionsOf(call, dialect), abortSignal: exchange.token };
  const reading = new Reading(dialect, call.onDelta);
  try {
    for await (const part of (await model.doStream(options)).stream) reading.take(part);
  } catch (error) {
    if (exchange.whole === undefined) throw error;
    reading.takeWhole(await model.doGenerate(options));
  }
  return reading.answer();
};

const failureOf = (thrown: unknown, exchange: Exchange): CallFailure => {
  if (thrown instanceof CallFailure) return thrown;
  if (exchange.failure) return exchange.failure;
  // An SDK throws an error that opens a stream as if it had been the response.
  const { responseBody, statusCode = 0 } = Object(thrown) as { responseBody?: string; statusCode?: number };
  if (responseBody && statusCode >= 400) return new CallFailure({ kind: "reported", detail: responseBody });
  return new CallFailure({ kind: exchange.request ? "broken" : "refused", detail: messageOf(thrown) });
};

/** Calls a provider of the AI SDK directly. Its core would add a loop, retries and warnings of its own. */
export const sdkApi =
  (dialect: Dialect): ModelApi =>
  (call) =>
    Effect.suspend(() => {
      const exchange = new Exchange(call, dialect);
      // What the SDK still holds when the call ends is told to nobody.
      const onDelta: ApiCall["onDelta"] = (kind, delta) => exchange.isAbandoned || call.onDelta(kind, delta);
      return Effect.tryPromise({
        try: () => converse({ ...call, onDelta }, dialect, exchange),
        catch: (thrown) => failureOf(thrown, exchange),
      }).pipe(Effect.onError(() => Effect.sync(() => exchange.abandon())));
    });
