import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Audience, EventClient, GatewayEvent, Subscriber } from "../../domain/gateway/events.js";

/** Carries events to the clients that may hear them, on any replica. It takes them synchronously, since plugins emit so. */
export class GatewayEvents extends Context.Tag("chela/GatewayEvents")<
  GatewayEvents,
  {
    readonly publish: (event: GatewayEvent) => void;
    /** For an event about this replica, or one that each replica makes for itself. */
    readonly publishHere: (event: GatewayEvent) => void;
    /** Whether any client would hear such an event. */
    readonly hasAudience: (audience: Audience) => boolean;
    /** To this host's own events: other replicas know nothing of the subscriber. Gives the way to unsubscribe. */
    readonly subscribe: (subscriber: Subscriber) => () => void;
    /** The same, to the events of all replicas. */
    readonly attach: (client: EventClient) => () => void;
    /** Ends once the other replicas have heard all that this one has told them, such as what its clients follow. */
    readonly inStep: Effect.Effect<void>;
    /** Calls `listener` when a connection's last subscription has ended. Gives the way to stop watching. */
    readonly whenGone: (connId: string, listener: () => void) => () => void;
  }
>() {}
