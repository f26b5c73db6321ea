import * as Effect from "effect/Effect";
import type { PairingHost } from "../../domain/contract/pairing.js";

export const makePairingHost = Effect.succeed<PairingHost>({});
