import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type LocalCall, LocalGateway, type RemoteCall } from "../../services/gateway/local-gateway.js";

export const localGatewayLayer: Layer.Layer<LocalGateway> = Layer.sync(LocalGateway, () => {
  const offered = new Set<LocalCall>();
  let remote: RemoteCall | undefined;
  return {
    offer: (call) =>
      Effect.acquireRelease(
        Effect.sync(() => void offered.add(call)),
        () => Effect.sync(() => offered.delete(call)),
      ),
    current: () => offered.values().next().value,
    pointAt: (call) => {
      remote = call;
    },
    remote: () => remote,
  };
});
