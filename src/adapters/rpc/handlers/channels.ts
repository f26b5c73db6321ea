import * as Effect from "effect/Effect";

export const channelHandlers = Effect.succeed({});
