import type { Client, ClientConfig } from "pg";
import type { Server } from "./server.js" with { "resolution-mode": "import" };

/** Connects the last client that `makeClient` gave. It asks for a second only to go without TLS. */
export function dial(server: Server, makeClient: (config: ClientConfig) => Client): Promise<void>;
