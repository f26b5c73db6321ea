import * as Effect from "effect/Effect";
import type { ChannelHost } from "../../domain/contract/channel-host.js";
import { makePairingHost } from "./pairing.js";

export const makeChannelHost = Effect.map(
  makePairingHost,
  (pairing) => ({ pairing, list: () => [], find: () => undefined }) as unknown as ChannelHost,
);
