import * as Effect from "effect/Effect";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { holdsScope } from "../../../domain/gateway/events.js";
import { Channels } from "../../../services/channels/channels.js";
import type { Pairing } from "../../../services/channels/pairing.js";
import type { PairingOperations } from "../groups/pairing.js";
import type { Handlers } from "../handler.js";
import { missingScope } from "../refusals.js";

export const pairingHandlers: Effect.Effect<Handlers<typeof PairingOperations>, never, Channels> = Effect.map(
  Channels,
  ({ engine }) => {
    const use = <A>(work: (pairing: Pairing) => Effect.Effect<A, Problem>) =>
      Effect.flatMap(engine, ({ pairing }) => work(pairing));
    return {
      "channels.pairing.list": (scope) => use(({ overview }) => overview(scope)),
      "channels.pairing.approve": ({ channel, accountId, requestId, ...options }, { connect }) =>
        options.bootstrapCommandOwner && !holdsScope(connect.scopes, "operator.admin")
          ? missingScope("operator.admin")
          : Effect.map(
              use(({ approve }) => approve({ channel, accountId }, requestId, options)),
              ({ request, notification, commandOwnerBootstrap }) => ({
                requestId: request.requestId,
                senderId: request.id,
                notification,
                commandOwnerBootstrap,
              }),
            ),
      "channels.pairing.dismiss": ({ requestId, ...scope }) =>
        Effect.map(
          use(({ dismiss }) => dismiss(scope, requestId)),
          (request) => ({ requestId: request.requestId, senderId: request.id }),
        ),
      "channels.pairing.revoke": ({ senderId, ...scope }) =>
        Effect.map(
          use(({ revoke }) => revoke(scope, senderId)),
          (revoked) => ({ revoked }),
        ),
    };
  },
);
