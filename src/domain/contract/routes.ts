import type { Awaitable, Open, Untyped } from "./values.js";

/** Gets Node's own request and response. Only a literal `false` passes the request on. */
export type HttpHandler = (request: Untyped, response: Untyped) => Awaitable<boolean | void>;

export interface HttpRoute {
  path: string;
  auth: "gateway" | "plugin";
  handler: HttpHandler;
  match?: "exact" | "prefix";
  handleUpgrade?(request: Untyped, socket: Untyped, head: Uint8Array): Awaitable<boolean | void>;
  replaceExisting?: boolean;
  gatewayRuntimeScopeSurface?: "write-default" | "trusted-operator";
  nodeCapability?: Open;
}
