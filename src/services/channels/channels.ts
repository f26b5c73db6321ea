import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Pairing } from "./pairing.js";

/** All that is done with channels. Its code is loaded when something first needs it. */
export interface ChannelEngine {
  readonly pairing: Pairing;
}

export class Channels extends Context.Tag("chela/Channels")<
  Channels,
  {
    readonly engine: Effect.Effect<ChannelEngine>;
  }
>() {}
