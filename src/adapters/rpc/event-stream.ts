import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Mailbox from "effect/Mailbox";
import * as Stream from "effect/Stream";
import { EVENTS_MISSED, type Subscriber } from "../../domain/gateway/events.js";
import { toJson } from "../../domain/tools/result.js";
import type { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { MAX_BUFFERED_BYTES } from "../gateway/limits.js";
import type { GatewayEvent } from "./groups/connection.js";
import type { OperationError } from "./operation-error.js";
import { refusal } from "./refusals.js";

/** What a waiting event costs beside its text, so that a flood of small ones is bounded too. */
const OVERHEAD_BYTES = 256;

const tooSlow = (): OperationError =>
  refusal("UNAVAILABLE", {
    code: "client_too_slow",
    message: `Over ${MAX_BUFFERED_BYTES} bytes of events were waiting for this client.`,
    fix: "Read faster, and subscribe again.",
  });

/** Events wait here while the client has not acknowledged the last ones. Past the limit they are dropped, and it is told. */
export const eventStream = (
  events: GatewayEvents["Type"],
  audience: Omit<Subscriber, "send">,
): Stream.Stream<GatewayEvent, OperationError> =>
  Stream.unwrapScoped(
    Effect.gen(function* () {
      const backlog = yield* Mailbox.make<GatewayEvent, OperationError>();
      let bytes = 0;
      const unsubscribe = events.attach({
        ...audience,
        greet: () => void backlog.unsafeOffer({ event: "subscribed", payload: { connId: audience.connId } }),
        onGap: () => void backlog.unsafeDone(Exit.fail(refusal("UNAVAILABLE", EVENTS_MISSED))),
        send: ({ event, payload }) => {
          const isOver = bytes > MAX_BUFFERED_BYTES;
          bytes += toJson(payload).length + OVERHEAD_BYTES;
          if (!isOver) return void backlog.unsafeOffer({ event, payload });
          unsubscribe();
          Effect.runSync(Effect.zipRight(backlog.clear, backlog.fail(tooSlow())));
        },
      });
      yield* Effect.addFinalizer(() => Effect.sync(unsubscribe));
      return Stream.mapChunks(Mailbox.toStream(backlog), (taken) => {
        bytes = 0;
        return taken;
      });
    }),
  );
