import * as Layer from "effect/Layer";
import { reaches, type Subscriber } from "../../domain/gateway/events.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";

/** Those in `first` hear what services emit as they start. */
export const gatewayEventsLayer = (first: ReadonlyArray<Subscriber>): Layer.Layer<GatewayEvents> =>
  Layer.sync(GatewayEvents, () => {
    const subscribers = new Set(first);
    return {
      publish: (event) => {
        for (const subscriber of subscribers) if (reaches(event, subscriber)) subscriber.send(event);
      },
      hasAudience: (audience) => [...subscribers].some((subscriber) => reaches(audience, subscriber)),
      subscribe: (subscriber) => {
        subscribers.add(subscriber);
        return () => void subscribers.delete(subscriber);
      },
    };
  });
