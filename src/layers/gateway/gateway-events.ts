import * as Layer from "effect/Layer";
import { reaches, type Subscriber } from "../../domain/gateway/events.js";
import { GatewayEvents } from "../../services/gateway/gateway-events.js";

/** Those in `first` hear what services emit as they start. */
export const gatewayEventsLayer = (first: ReadonlyArray<Subscriber>): Layer.Layer<GatewayEvents> =>
  Layer.sync(GatewayEvents, () => {
    const subscribers = new Set(first);
    const watchers = new Set<{ readonly connId: string; readonly listener: () => void }>();
    const leave = (subscriber: Subscriber): void => {
      if (!subscribers.delete(subscriber)) return;
      const told = [...watchers].filter(({ connId }) => connId === subscriber.connId);
      if (told.length === 0 || [...subscribers].some(({ connId }) => connId === subscriber.connId)) return;
      for (const { listener } of told) listener();
    };
    return {
      publish: (event) => {
        for (const subscriber of subscribers) if (reaches(event, subscriber)) subscriber.send(event);
      },
      hasAudience: (audience) => [...subscribers].some((subscriber) => reaches(audience, subscriber)),
      subscribe: (subscriber) => {
        subscribers.add(subscriber);
        return () => leave(subscriber);
      },
      whenGone: (connId, listener) => {
        const watcher = { connId, listener };
        watchers.add(watcher);
        return () => void watchers.delete(watcher);
      },
    };
  });
