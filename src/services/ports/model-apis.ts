import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ApiCall, CallFailure, RawAnswer } from "../../domain/models/call.js";

/** Makes one request, with no retry and no deadline. Interrupting it closes the connection. */
export type ModelApi = (call: ApiCall) => Effect.Effect<RawAnswer, CallFailure>;

/** Port: the wire formats in which models are called, by OpenClaw's `api` names. Each is loaded on first use. */
export class ModelApis extends Context.Tag("chela/ModelApis")<
  ModelApis,
  ReadonlyMap<string, Effect.Effect<ModelApi>>
>() {}
