import * as Context from "effect/Context";
import type { GatewayEvent, Subscriber } from "../../domain/gateway/events.js";

/** Carries events to the clients that may hear them, synchronously, since plugins emit so. It buffers nothing. */
export class GatewayEvents extends Context.Tag("chela/GatewayEvents")<
  GatewayEvents,
  {
    readonly publish: (event: GatewayEvent) => void;
    /** Whether any client would hear such an event. */
    readonly hasAudience: (audience: Pick<GatewayEvent, "scope" | "caps" | "connIds">) => boolean;
    /** Gives the way to unsubscribe. */
    readonly subscribe: (subscriber: Subscriber) => () => void;
    /** Calls `listener` when a connection's last subscription has ended. Gives the way to stop watching. */
    readonly whenGone: (connId: string, listener: () => void) => () => void;
  }
>() {}
