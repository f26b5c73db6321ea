import type { Open, OpenClawConfig, PluginLogger, Untyped } from "./values.js";

export type GatewayRequestContext = Open<{
  /** Sends an event named `plugin.*` to the clients that hold `operator.write`. */
  broadcast(event: string, payload: unknown, options?: Open): void;
  broadcastToConnIds(event: string, payload: unknown, connIds: ReadonlySet<string>, options?: Open): void;
  getRuntimeConfig(): OpenClawConfig;
  logGateway: Required<PluginLogger>;
}>;

export type GatewayRequestHandlerOptions = Open<{
  req: Open<{ id: string; method: string }>;
  params: Record<string, Untyped>;
  client: Open<{ connId: string; clientIp: string; connect: Open }> | null;
  isWebchatConnect(connect: Open | null | undefined): boolean;
  /** May be called after the handler has returned. */
  respond(ok: boolean, payload?: unknown, error?: Open<{ code: string; message: string }>, meta?: Open): void;
  context: GatewayRequestContext;
  /** Aborted if the caller goes before it has an answer, or a drain cuts the call short. */
  signal: AbortSignal;
}>;

/** A value that it returns without having called `respond` is the answer's payload. */
export type GatewayRequestHandler = (options: GatewayRequestHandlerOptions) => unknown;
