import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type LocalCall, LocalGateway } from "../../services/gateway/local-gateway.js";
import { onClose } from "../bridge/on-close.js";

export const localGatewayLayer: Layer.Layer<LocalGateway> = Layer.sync(LocalGateway, () => {
  const offered = new Set<LocalCall>();
  return {
    offer: (call) =>
      Effect.andThen(
        onClose(() => offered.delete(call)),
        () => void offered.add(call),
      ),
    current: () => offered.values().next().value,
  };
});
