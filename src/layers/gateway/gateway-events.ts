import * as Layer from "effect/Layer";
import { reaches, type Subscriber } from "../../domain/gateway/events.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";

export const gatewayEventsLayer: Layer.Layer<GatewayEvents> = Layer.sync(GatewayEvents, () => {
  const subscribers = new Set<Subscriber>();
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
