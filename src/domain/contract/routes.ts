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

/** A route that is added through the SDK. It can replace or share only one with the same `pluginId` and `source`. */
export interface LateRoute extends HttpRoute {
  pluginId?: string;
  source?: string;
  /** Shares a route that stands, which then lasts until its last holder lets go. Needs `pluginId` and `source`. */
  reuseExistingSameOwner?: boolean;
}
