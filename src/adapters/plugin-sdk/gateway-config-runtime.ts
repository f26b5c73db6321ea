export { resolveGatewayPort } from "./lib/state/gateway-port.js";
