import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type GatewayEvent, reaches, type Subscriber } from "../../domain/gateway/events.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";
import { Replicas } from "../../services/host/replicas.js";
import type { Timekeeper } from "../../services/ports/timekeeper.js";

const eventsOfHost = (first: ReadonlyArray<Subscriber>): GatewayEvents["Type"] => {
  const subscribers = new Set(first);
  const watchers = new Set<{ readonly connId: string; readonly listener: () => void }>();
  const leave = (subscriber: Subscriber): void => {
    if (!subscribers.delete(subscriber)) return;
    const told = [...watchers].filter(({ connId }) => connId === subscriber.connId);
    if (told.length === 0 || [...subscribers].some(({ connId }) => connId === subscriber.connId)) return;
    for (const { listener } of told) listener();
  };
  const publish = (event: GatewayEvent): void => {
    for (const subscriber of subscribers) if (reaches(event, subscriber)) subscriber.send(event);
  };
  const subscribe = (subscriber: Subscriber): (() => void) => {
    subscribers.add(subscriber);
    return () => leave(subscriber);
  };
  return {
    publish,
    publishHere: publish,
    hasAudience: (audience) => [...subscribers].some((subscriber) => reaches(audience, subscriber)),
    subscribe,
    attach: (client) => {
      client.greet();
      return subscribe(client);
    },
    inStep: Effect.void,
    whenGone: (connId, listener) => {
      const watcher = { connId, listener };
      watchers.add(watcher);
      return () => void watchers.delete(watcher);
    },
  };
};

/** Those in `first` hear what services emit as they start. */
export const gatewayEventsLayer = (
  first: ReadonlyArray<Subscriber>,
): Layer.Layer<GatewayEvents, never, Replicas | Timekeeper> =>
  Layer.scoped(
    GatewayEvents,
    Effect.flatMap(Replicas, (replicas) =>
      replicas.isShared
        ? Effect.flatMap(
            Effect.promise(() => import("./shared-events.js")),
            ({ shareEvents }) => shareEvents(eventsOfHost(first), replicas),
          )
        : Effect.succeed(eventsOfHost(first)),
    ),
  );
