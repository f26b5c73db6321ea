import * as Schema from "effect/Schema";
import { fromJson } from "../data.js";
import { section, wholeNumber } from "../decode.js";

/** What passes between a gateway and a node, and its limits. */

export const DEFAULT_TIMEOUT_MS = 30_000;
export const MAX_TIMEOUT_MS = 2_147_000_000;

/** Of a call's params or result, as written into a frame. It leaves room for the frame's other fields. */
export const MAX_JSON_BYTES = 24 * 1024 * 1024;
export const MAX_CHUNK_BYTES = 16 * 1024;
export const MAX_EVENT_BYTES = 256 * 1024;
export const MAX_CALLS_PER_NODE = 256;
export const MAX_COMMANDS = 512;

/** Close codes. After the first, the node does not come back. */
export const REPLACED = 4000;
export const REMOVED = 4001;

/** Of a command or a cap. An operator approves what they read, so a name can hide nothing. */
export const isDeclarable = (name: string): boolean => /^[!-~]{1,128}$/.test(name);

export const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

/** JSON text travels as a string, and so is escaped once more. */
export const fitsFrame = (json: string): boolean =>
  json.length <= MAX_JSON_BYTES / 6 || bytesIn(JSON.stringify(json)) <= MAX_JSON_BYTES;

export const Name = Schema.String.pipe(
  Schema.filter((text) => (text.trim() !== "" && text.length <= 256) || "must have 1 to 256 characters"),
);

export const Timeout = wholeNumber(0, MAX_TIMEOUT_MS);

const Json = Schema.optional(Schema.NullOr(Schema.String));
const Seq = wholeNumber(0, Number.MAX_SAFE_INTEGER);

/** The event `node.invoke.request`. */
export const InvokeRequest = Schema.Struct({
  id: Schema.String,
  nodeId: Schema.String,
  command: Schema.String,
  paramsJSON: Json,
  timeoutMs: Schema.optional(Schema.Number),
  idempotencyKey: Schema.optional(Schema.String),
  sessionKey: Schema.optional(Schema.NullOr(Schema.String)),
});
export type InvokeRequest = typeof InvokeRequest.Type;

export const InvokeResult = Schema.Struct({
  id: Name,
  nodeId: Name,
  ok: Schema.Boolean,
  payload: Schema.optional(Schema.Unknown),
  payloadJSON: Json,
  error: Schema.optional(Schema.NullOr(section({ code: Schema.String, message: Schema.String }))),
});
export type InvokeResult = typeof InvokeResult.Type;

export const InvokeProgress = Schema.Struct({
  invokeId: Name,
  nodeId: Name,
  seq: Seq,
  chunk: Schema.String.pipe(
    Schema.filter((chunk) => chunk.length <= MAX_CHUNK_BYTES || `must have at most ${MAX_CHUNK_BYTES} characters`),
  ),
});
export type InvokeProgress = typeof InvokeProgress.Type;

export const NodeEvent = Schema.Struct({ event: Name, payload: Schema.optional(Schema.Unknown), payloadJSON: Json });
export type NodeEvent = typeof NodeEvent.Type;

export const ToolsUpdate = Schema.Struct({ tools: Schema.Array(Schema.Unknown) });

/** A call, as its caller asks for it. */
export interface NodeCall {
  readonly nodeId: string;
  readonly command: string;
  readonly params?: unknown;
  readonly timeoutMs?: number | undefined;
  readonly idempotencyKey?: string | undefined;
  readonly sessionKey?: string | undefined;
}

/** Who asks. Policies see the connection and its scopes, and approvers the run. */
export interface NodeCaller {
  readonly connId?: string;
  readonly scopes: ReadonlyArray<string>;
  /** Set if a plugin calls, through its runtime or a service. */
  readonly pluginId?: string;
  readonly agentId?: string;
  readonly runId?: string;
  readonly toolName?: string;
  readonly toolCallId?: string;
  /** False if no approver may be asked. */
  readonly approvals?: boolean;
}

export interface Payload {
  readonly payload: unknown;
  readonly payloadJSON: string | null;
}

/** The answer to `node.invoke`. */
export interface Invoked extends Payload {
  readonly ok: true;
  readonly nodeId: string;
  readonly command: string;
}

/** The text counts before the value. As in OpenClaw, text that is not JSON is handed on wrapped. */
export const payloadOf = ({ payload, payloadJSON }: { payload?: unknown; payloadJSON?: string | null }): Payload => {
  if (!payloadJSON) return { payload, payloadJSON: null };
  const parsed = fromJson(payloadJSON);
  return { payload: parsed === undefined ? { payloadJSON } : parsed, payloadJSON };
};

/** The wait before the attempt that follows this many failures in a row. `chance` is from 0 to 1. */
export const reconnectDelay = (failures: number, chance: number): number =>
  Math.round(Math.min(500 * 2 ** failures, 30_000) * (1 - chance / 2));
