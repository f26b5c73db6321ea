/** Channels offer their traffic to OpenClaw's debugging proxy. Chela has none, and answers as OpenClaw does when it is off. */

export const resolveDebugProxySettings = (
  _env?: unknown,
): { enabled: boolean; required: boolean; proxyUrl?: string } => ({
  enabled: false,
  required: false,
});

export const resolveEffectiveDebugProxyUrl = (configured?: string): string | undefined =>
  configured?.trim() || undefined;

export const isDebugProxyGlobalFetchPatchInstalled = (): boolean => false;

export const createDebugProxyWebSocketAgent = (_settings?: unknown): undefined => undefined;

export const captureWsEvent = (_event: unknown): void => {};

export const captureHttpExchange = (_exchange: unknown): void => {};
