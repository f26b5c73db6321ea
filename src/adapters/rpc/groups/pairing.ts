import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { PairingOverview } from "../../../domain/channels/pairing-overview.js";
import { section } from "../../../domain/decode.js";
import { operation, shaped } from "../operation.js";

const scope = "operator.pairing";

const Name = Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "must not be blank"));
const flag = Schema.optional(Schema.Boolean);

const request = { channel: Name, accountId: Name, requestId: Name };
const settled = { requestId: Schema.String, senderId: Schema.String };

export const PairingOperations = RpcGroup.make(
  operation("channels.pairing.list", {
    scope,
    payload: section({ channel: Name, accountId: Name }),
    success: shaped<PairingOverview>(),
  }),
  operation("channels.pairing.approve", {
    scope,
    payload: Schema.Struct({ ...request, notify: flag, bootstrapCommandOwner: flag }),
    success: Schema.Struct({
      ...settled,
      notification: Schema.Literal("not-requested", "sent", "unsupported", "failed"),
      commandOwnerBootstrap: Schema.Literal("not-requested", "configured", "already-configured", "unavailable"),
    }),
  }),
  operation("channels.pairing.dismiss", { scope, payload: Schema.Struct(request), success: Schema.Struct(settled) }),
  operation("channels.pairing.revoke", {
    scope,
    payload: Schema.Struct({ channel: Name, accountId: Schema.optional(Name), senderId: Name }),
    success: Schema.Struct({
      revoked: Schema.Array(Schema.Struct({ channel: Schema.String, accountId: Schema.String, entry: Schema.String })),
    }),
  }),
);
