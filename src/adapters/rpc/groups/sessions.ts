import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { THINKING_LEVELS } from "../../../domain/chat/thinking.js";
import type { AgentMessage } from "../../../domain/contract/values.js";
import { wholeNumber } from "../../../domain/decode.js";
import type { PreviewItem, SessionRow, ShownEntry } from "../../../domain/sessions/rows.js";
import { operation, shaped } from "../operation.js";

const optional = Schema.optional;

export const Name = Schema.String.pipe(Schema.maxLength(512), Schema.pattern(/\S/, { message: () => "is blank" }));

const flag = optional(Schema.Boolean);
const agentId = optional(Schema.String);
const address = { key: Name, agentId };
const ok = Schema.Literal(true);
const Row = shaped<SessionRow>();

const Listing = Schema.Struct({
  limit: optional(wholeNumber(1, 10_000)),
  offset: optional(wholeNumber(0, Number.MAX_SAFE_INTEGER)),
  activeMinutes: optional(wholeNumber(1, 100_000_000)),
  agentId,
  label: optional(Schema.String),
  spawnedBy: optional(Schema.String),
  search: optional(Schema.String),
  includeLastMessage: flag,
  includeDerivedTitles: flag,
  // Clients send these two as a matter of course. Every session here is of a kind that is always listed.
  includeGlobal: flag,
  includeUnknown: flag,
});

const List = Schema.Struct({
  ts: Schema.Number,
  count: Schema.Number,
  totalCount: Schema.Number,
  limitApplied: Schema.Number,
  nextOffset: Schema.NullOr(Schema.Number),
  hasMore: Schema.Boolean,
  defaults: shaped<{ modelProvider: string | null; model: string | null; contextTokens: number | null }>(),
  sessions: Schema.Array(Row),
});

/** `null` takes a choice back. */
const Choices = Schema.Struct({
  label: optional(Schema.NullOr(Name)),
  model: optional(Schema.NullOr(Name)),
  thinkingLevel: optional(Schema.NullOr(Schema.Literal(...THINKING_LEVELS))),
});

export type Choices = typeof Choices.Type;

const Changed = Schema.Struct({
  ok,
  key: Schema.String,
  entry: shaped<ShownEntry>(),
  resolved: shaped<{ modelProvider?: string; model?: string }>(),
});

const following = {
  scope: "operator.read",
  payload: Schema.Struct(address),
  success: Schema.Struct({ subscribed: Schema.Boolean, key: Schema.String }),
} as const;

export const SessionOperations = RpcGroup.make(
  operation("sessions.list", { scope: "operator.read", payload: Listing, success: List }),
  operation("sessions.subscribe", {
    scope: "operator.read",
    payload: Listing,
    success: Schema.Struct({ subscribed: ok, list: optional(List) }),
  }),
  operation("sessions.messages.subscribe", following),
  operation("sessions.messages.unsubscribe", following),
  operation("sessions.describe", {
    scope: "operator.read",
    payload: Schema.Struct({ ...address, includeLastMessage: flag, includeDerivedTitles: flag }),
    success: Schema.Struct({ session: Schema.NullOr(Row) }),
  }),
  operation("sessions.get", {
    scope: "operator.read",
    payload: Schema.Struct({
      key: optional(Name),
      sessionKey: optional(Name),
      agentId,
      limit: optional(wholeNumber(1, 10_000)),
    }),
    success: Schema.Struct({ messages: Schema.Array(shaped<AgentMessage>()) }),
  }),
  operation("sessions.resolve", {
    scope: "operator.read",
    payload: Schema.Struct({
      key: optional(Name),
      sessionId: optional(Name),
      label: optional(Name),
      agentId,
      allowMissing: flag,
      includeGlobal: flag,
      includeUnknown: flag,
    }),
    success: Schema.Struct({ ok: Schema.Boolean, key: optional(Schema.String), agentId }),
  }),
  operation("sessions.preview", {
    scope: "operator.read",
    payload: Schema.Struct({
      keys: Schema.Array(Name).pipe(Schema.maxItems(256)),
      limit: optional(wholeNumber(1, 200)),
      maxChars: optional(wholeNumber(20, 100_000)),
    }),
    success: Schema.Struct({
      ts: Schema.Number,
      previews: Schema.Array(
        shaped<{ key: string; status: "ok" | "empty" | "missing"; items: ReadonlyArray<PreviewItem> }>(),
      ),
    }),
  }),
  operation("sessions.create", {
    scope: "operator.write",
    payload: Schema.Struct({ key: optional(Name), agentId, ...Choices.fields }),
    success: Schema.Struct({ ...Changed.fields, sessionId: Schema.String, runStarted: Schema.Literal(false) }),
  }),
  operation("sessions.patch", {
    scope: "operator.write",
    payload: Schema.Struct({ ...address, ...Choices.fields }),
    success: Changed,
  }),
  operation("sessions.reset", {
    scope: "operator.admin",
    payload: Schema.Struct({ ...address, reason: optional(Schema.Literal("new", "reset")) }),
    success: Changed,
  }),
  operation("sessions.delete", {
    scope: "operator.admin",
    payload: Schema.Struct({ ...address, deleteTranscript: optional(ok) }),
    success: Schema.Struct({ ok, key: Schema.String, deleted: Schema.Boolean, archived: Schema.Array(Schema.String) }),
  }),
  operation("sessions.compact", {
    scope: "operator.admin",
    payload: Schema.Struct(address),
    success: Schema.Struct({
      ok: Schema.Boolean,
      key: Schema.String,
      compacted: Schema.Boolean,
      reason: optional(Schema.String),
      result: optional(Schema.Struct({ tokensBefore: Schema.Number, tokensAfter: Schema.Number })),
    }),
  }),
  operation("sessions.pluginPatch", {
    scope: "operator.admin",
    payload: Schema.Struct({
      ...address,
      pluginId: Name,
      namespace: Name,
      value: optional(Schema.Unknown),
      unset: flag,
    }),
    success: Schema.Struct({ ok, key: Schema.String, value: optional(Schema.Unknown) }),
  }),
);
