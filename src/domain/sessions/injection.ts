import { boundedJsonIssue } from "../bounded-json.js";
import type { ActionApi } from "../contract/sessions.js";
import type { JsonValue } from "../contract/values.js";
import { copyData } from "../data.js";
import { all, object, oneOf, optional, type Shape, string, text, where } from "../shape.js";
import type { SessionEntry } from "./entry.js";

/** For each plugin, in each session. */
export const MAX_PENDING = 32;

/** As it is stored, and as `agent_turn_prepare` shows it. */
export type Injection = {
  readonly id: string;
  readonly pluginId: string;
  readonly pluginName: string;
  readonly text: string;
  readonly placement: "prepend_context" | "append_context";
  readonly createdAt: number;
  readonly idempotencyKey?: string;
  readonly ttlMs?: number;
  readonly metadata?: JsonValue;
};

export const injectionsOf = ({ sessionId }: SessionEntry): string => `injections/${sessionId}`;

/** What the keys of one plugin's injections start with. */
export const prefixOf = (pluginId: string): string => JSON.stringify(pluginId);

const upTo = (length: number): Shape =>
  where((value) => (value as string).trim().length <= length, `must have at most ${length} characters`);

export const injectionShape: Shape = object({
  sessionKey: text,
  agentId: optional(string),
  text: all(text, upTo(32_768)),
  idempotencyKey: optional(all(string, upTo(512))),
  placement: optional(oneOf("prepend_context", "append_context")),
  ttlMs: optional(where((value) => Number.isFinite(value) && (value as number) >= 0, "must be a number from 0 up")),
  metadata: optional(boundedJsonIssue),
});

export const newInjection = (
  plugin: { readonly id: string; readonly name: string },
  request: Parameters<ActionApi["enqueueNextTurnInjection"]>[0],
  freshId: string,
  createdAt: number,
): Injection => {
  const idempotencyKey = request.idempotencyKey?.trim();
  return {
    id: idempotencyKey || freshId,
    pluginId: plugin.id,
    pluginName: plugin.name,
    text: request.text.trim(),
    placement: request.placement ?? "prepend_context",
    createdAt,
    ...(idempotencyKey && { idempotencyKey }),
    ...(typeof request.ttlMs === "number" && { ttlMs: request.ttlMs }),
    ...(request.metadata !== undefined && { metadata: copyData(request.metadata) }),
  };
};
