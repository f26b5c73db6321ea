import * as Effect from "effect/Effect";

export const pairingHandlers = Effect.succeed({});
