import { createRequire } from "node:module";
import { dirname } from "node:path";
import type * as Ws from "ws";

const load = createRequire(import.meta.url);

/** By its path: under the name `ws` Bun gives a stand-in, with which the limits on a socket cannot be kept. */
export const { WebSocketServer }: typeof Ws = load(dirname(load.resolve("ws/package.json")));
