import * as Effect from "effect/Effect";
import type { CaptureEvent } from "../../../domain/realtime/events.js";
import { Realtime } from "../../../services/capabilities/realtime.js";
import { GatewayEvents } from "../../../services/gateway/gateway-events.js";
import type { RealtimeOperations } from "../groups/realtime.js";
import type { Handlers } from "../handler.js";
import { makeRelays, type Relayed, withStatus } from "./realtime/relays.js";
import { talkHandlers } from "./realtime/talk.js";

export const realtimeHandlers: Effect.Effect<
  Handlers<typeof RealtimeOperations>,
  never,
  Effect.Effect.Context<typeof talkHandlers>
> = Effect.gen(function* () {
  const events = yield* GatewayEvents;
  const realtime = yield* Realtime;
  const captures = makeRelays<CaptureEvent, Relayed<CaptureEvent>>(events);

  return {
    ...(yield* talkHandlers),
    "transcripts.sources": () => Effect.map(realtime.sources, (providers) => ({ providers })),
    "transcripts.start": ({ providerId, source, title }, { connId }) => {
      const connIds = new Set([connId]);
      const opening = Effect.map(realtime.capture({ source: { ...source, providerId }, title }), (session) => ({
        session,
        tell: (told: object) =>
          events.publish({ event: "transcripts.event", payload: { sessionId: session.id, ...told }, connIds }),
      }));
      return Effect.map(captures.open(connId, opening), ({ session: { id, provider } }) => ({
        sessionId: id,
        provider,
      }));
    },
    "transcripts.stop": ({ sessionId }, { connId }) => Effect.as(captures.close(connId, sessionId), { ok: true }),
    "transcripts.import": ({ providerId, source, ...options }) =>
      Effect.map(
        withStatus(realtime.importTranscript({ ...options, source: { ...source, providerId } })),
        (utterances) => ({ utterances }),
      ),
  };
});
