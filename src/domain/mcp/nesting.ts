import { fromJson, isText } from "../data.js";
import type { DeclaredServer, Endpoint } from "./server.js";

/** Tells a local server, in case it is a Chela, whose servers the hosts above it have. Launchers such as `npx` pass it on. */
const ABOVE = "CHELA_MCP_ABOVE";

interface Nesting {
  /** Whether a host above has this server from the same config. It may be the very one that started this host. */
  readonly isAbove: (server: DeclaredServer) => boolean;
  readonly handDown: (endpoint: Endpoint, declared: ReadonlyArray<DeclaredServer>) => Endpoint;
}

/** Each host in a chain needs a config file or a plugin that none above it has, so the chain ends. */
export const nestingOf = (
  configFile: string | undefined,
  variables: Readonly<Record<string, string | undefined>>,
): Nesting => {
  const above = [fromJson(variables[ABOVE] ?? "[]")].flat().filter(isText);
  const originOf = ({ pluginId = "" }: DeclaredServer): string | undefined => configFile && `${configFile}#${pluginId}`;
  return {
    isAbove: (server) => above.some((origin) => origin === originOf(server)),
    handDown: (endpoint, declared) => {
      if (endpoint.transport !== "stdio") return endpoint;
      const origins = new Set([...above, ...declared.map(originOf).filter(isText)]);
      return { ...endpoint, env: { ...endpoint.env, [ABOVE]: JSON.stringify([...origins]) } };
    },
  };
};
