import type { ApiCall, RawAnswer } from "../../domain/models/call.js";
import type { ModelApi } from "../../services/ports/model-apis.js";
import type { Dialect } from "./dialect.js";
import { type Exchange, httpApi } from "./exchange.js";
import { optionsOf } from "./prompt.js";
import { Reading } from "./reading.js";

const converse = async (call: ApiCall, dialect: Dialect, exchange: Exchange): Promise<RawAnswer> => {
  const model = dialect.model(call.route.model.id);
  const options = { ...optionsOf(call, dialect), abortSignal: exchange.token };
  const reading = new Reading(call.onDelta, dialect);
  try {
    for await (const part of (await model.doStream(options)).stream) reading.take(part);
  } catch (error) {
    if (exchange.whole === undefined) throw error;
    reading.takeWhole(await model.doGenerate(options));
  }
  return reading.answer();
};

/** Calls a provider of the AI SDK directly. Its core would add a loop, retries and warnings of its own. */
export const sdkApi = (dialect: Dialect): ModelApi =>
  httpApi(dialect, (call, exchange) => converse(call, dialect, exchange));
