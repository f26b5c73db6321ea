import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { ChannelsStatus } from "../../../domain/channels/status.js";
import { section, wholeNumber } from "../../../domain/decode.js";
import { operation, shaped } from "../operation.js";

const Name = Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "must not be blank"));
const name = Schema.optional(Name);
const flag = Schema.optional(Schema.Boolean);

const AccountName = Schema.Struct({ channel: Name, accountId: name });
const account = { channel: Schema.String, accountId: Schema.String };

export const ChannelOperations = RpcGroup.make(
  operation("channels.status", {
    scope: "operator.read",
    payload: section({ channel: Name, probe: Schema.Boolean, timeoutMs: wholeNumber(1, 120_000) }),
    success: shaped<ChannelsStatus>(),
  }),
  operation("channels.start", {
    scope: "operator.admin",
    payload: AccountName,
    success: Schema.Struct({ ...account, started: Schema.Boolean }),
  }),
  operation("channels.stop", {
    scope: "operator.admin",
    payload: AccountName,
    success: Schema.Struct({ ...account, stopped: Schema.Boolean }),
  }),
  operation("send", {
    scope: "operator.write",
    payload: Schema.Struct({
      idempotencyKey: Name.pipe(Schema.maxLength(512)),
      to: name,
      message: Schema.optional(Schema.String),
      mediaUrl: name,
      mediaUrls: Schema.optional(Schema.Array(Name).pipe(Schema.maxItems(32))),
      channel: name,
      accountId: name,
      agentId: name,
      sessionKey: name,
      threadId: name,
      replyToId: name,
      silent: flag,
      forceDocument: flag,
      asVoice: flag,
      dryRun: flag,
    }),
    success: Schema.Struct({
      ...account,
      runId: Schema.String,
      to: Schema.String,
      /** That of the last part. There is none after a dry run, or if a hook has cancelled the message. */
      messageId: Schema.optional(Schema.String),
      cancelled: Schema.Boolean,
    }),
  }),
);
