/** `chela/rpc`: the operations of a gateway, and typed clients for them. Nothing here needs Node. */

export { type ClientOptions, type EffectClient, makeClient } from "./client/effect.js";
export { type Client, createClient, type MethodName, type ParamsOf, type ResultOf } from "./client/promise.js";
export { Operations } from "./groups/all.js";
export type { GatewayEvent } from "./groups/connection.js";
export { OperationError } from "./operation-error.js";
