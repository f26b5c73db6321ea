import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Awaitable, OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, getIn, setIn } from "../../domain/data.js";
import { CallFailure, type RawAnswer } from "../../domain/models/call.js";
import type { ModelRequest } from "../../domain/models/model.js";
import { anything, conforming, listOf, only, optional, string, text } from "../../domain/shape.js";
import { messageOf } from "../../domain/text.js";
import { type ModelApi, ModelApis } from "../../services/ports/model-apis.js";

export interface ModelCall extends ModelRequest {
  /** `provider/model`, as the config and the hooks chose it. */
  readonly model: string;
}

export type ModelAnswer =
  | string
  | {
      readonly text?: string;
      readonly toolCalls?: ReadonlyArray<{ readonly name: string; readonly arguments?: unknown; readonly id?: string }>;
    };

/** What it throws fails the request. An error with an HTTP `status` counts as the provider's answer. */
export type ModelFunction = (call: ModelCall, signal: AbortSignal) => Awaitable<ModelAnswer>;

const ANSWER = only({
  text: optional(string),
  toolCalls: optional(listOf(only({ name: text, arguments: anything, id: optional(string) }))),
});

const rawAnswer = (given: ModelAnswer): RawAnswer => {
  const answer = conforming(ANSWER, "answer", typeof given === "string" ? { text: given } : given);
  const calls = (answer.toolCalls ?? []).map(({ name, id = "", arguments: args = {} }) => ({
    type: "toolCall" as const,
    id,
    name,
    json: JSON.stringify(args),
  }));
  return {
    content: [{ type: "text", text: answer.text ?? "" }, ...calls],
    tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    wasCut: false,
  };
};

const failureOf = (thrown: unknown): CallFailure => {
  const status = getIn(thrown, ["status"]);
  const detail = messageOf(thrown);
  return new CallFailure(
    typeof status === "number" ? { kind: "reported", status, detail } : { kind: "refused", detail },
  );
};

const APIS = ["openai-completions", "openai-responses", "anthropic-messages", "google-generative-ai", "ollama"];

/** Every provider's requests go to `answer`, and none to the network. */
export const functionModelLayer = (answer: ModelFunction): Layer.Layer<ModelApis> => {
  const api: ModelApi = ({ route: { model }, request, onDelta }) =>
    Effect.tryPromise({
      try: async (signal) =>
        rawAnswer(await answer({ ...copyData(request), model: `${model.provider}/${model.id}` }, signal)),
      catch: failureOf,
    }).pipe(Effect.tap(({ content: [first] }) => first?.type === "text" && first.text && onDelta("text", first.text)));
  return Layer.succeed(ModelApis, new Map(APIS.map((name) => [name, Effect.succeed(api)])));
};

/** Gives the agents the model `given/model`, unless the config names another. */
export const withFunctionModel = (config: OpenClawConfig): OpenClawConfig => {
  const choice = ["agents", "defaults", "model"];
  if (getIn(config, choice) !== undefined) return config;
  const provider = {
    baseUrl: "http://model.invalid",
    maxRetries: 0,
    models: [{ id: "model", input: ["text", "image"] }],
  };
  return setIn(setIn(config, ["models", "providers", "given"], provider), choice, "given/model") as OpenClawConfig;
};
