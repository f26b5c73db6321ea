import * as Data from "effect/Data";
import type { Message, TokenCounts } from "../contract/messages.js";
import type { JsonSchemaObject } from "../contract/values.js";
import { type Problem, problemOf } from "../diagnostics/diagnostic.js";

export interface ModelRef {
  readonly provider: string;
  readonly id: string;
}

/** A model that can be called. It holds no secret. */
export interface Model {
  readonly provider: string;
  readonly id: string;
  readonly name: string;
  /** The wire format, by OpenClaw's name for it. */
  readonly api: string;
  readonly baseUrl: string;
  readonly contextWindow: number;
  readonly maxTokens: number;
  readonly input: ReadonlyArray<"text" | "image">;
  readonly reasoning: boolean;
  /** Prices per million tokens. */
  readonly cost: TokenCounts;
}

/** The first is asked, and the others in turn if it fails. */
export type ModelChain = readonly [Model, ...Model[]];

export interface ModelChoice {
  readonly agentId: string;
  /** In place of the agent's own: `provider/model`, an alias, or a model of `provider` or of the agent's provider. */
  readonly model?: string;
  readonly provider?: string;
  /** Just these, which `chosenRefs` has given already. */
  readonly refs?: readonly [ModelRef, ...ModelRef[]];
}

export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchemaObject;
}

export interface ModelRequest {
  readonly systemPrompt?: string;
  /** Each tool call in them has its result. */
  readonly messages: ReadonlyArray<Message>;
  readonly tools?: ReadonlyArray<ToolSpec>;
  readonly maxTokens?: number;
  readonly temperature?: number;
  /** `off`, `minimal`, `low`, `medium`, `high` or `xhigh`. */
  readonly thinking?: string;
  /** The answer must be JSON. */
  readonly json?: { readonly schema?: JsonSchemaObject };
  /** The turn that asks, if one does. */
  readonly origin?: Readonly<Record<"agentId" | "sessionId" | "sessionKey" | "runId", string>>;
}

/** How one request to a provider ended. */
export interface CallReport {
  readonly outcome: "completed" | "error";
  readonly durationMs: number;
  readonly errorCategory?: string;
  readonly failureKind?: string;
  readonly requestPayloadBytes?: number;
  readonly responseStreamBytes?: number;
  readonly timeToFirstByteMs?: number;
}

export interface CallObserver {
  /** Called for each request, retries and fall-backs included. It gives what to tell at that request's end. */
  readonly onRequest?: (model: Model) => (report: CallReport) => void;
  readonly onDelta?: (kind: "text" | "thinking", delta: string) => void;
}

/** No model gave an answer. With the code `model_context_full`, a shorter request may get one. */
export class ModelError extends Data.TaggedError("ModelError")<Problem & { readonly retryAfterMs?: number }> {}

export const asModelError = (problem: Problem): ModelError => new ModelError(problemOf(problem));
