import type { Open, Untyped } from "./values.js";

export type GatewayRequestHandlerOptions = Open<{
  req: Open<{ id: string; method: string }>;
  params: Record<string, Untyped>;
  client: Open | null;
  respond(ok: boolean, payload?: unknown, error?: Open<{ code: string; message: string }>, meta?: Open): void;
  context: Open;
}>;

export type GatewayRequestHandler = (options: GatewayRequestHandlerOptions) => unknown;
