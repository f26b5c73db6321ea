import { isBuiltin } from "node:module";

/** Bun counts its stand-ins for these packages as built in. They lack parts, and a plugin ships the real ones. */
const STAND_INS = new Set(["ws", "undici"]);

/** The one name of a module that the runtime itself has. */
export const builtinId = (specifier: string): string | undefined => {
  if (!isBuiltin(specifier) || STAND_INS.has(specifier)) return undefined;
  return specifier === "bun" || specifier.includes(":") ? specifier : `node:${specifier}`;
};
