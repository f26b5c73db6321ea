import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { parseTcpPort } from "../coerce/numbers.js";
import { currentEnv, type Env } from "../files/home.js";

const DEFAULT_GATEWAY_PORT = 18_789;

/** `OPENCLAW_GATEWAY_PORT`, which may be `host:port` as Docker Compose gives it, else `gateway.port`. */
export const resolveGatewayPort = (config?: OpenClawConfig, env: Env = currentEnv()): number =>
  parseTcpPort(env.OPENCLAW_GATEWAY_PORT?.trim().replace(/^(\[[^\]]+\]|[^:]+):/, "")) ??
  parseTcpPort(config?.gateway?.port) ??
  DEFAULT_GATEWAY_PORT;
