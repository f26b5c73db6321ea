import { homedir as systemHome } from "node:os";
import { resolve } from "node:path";
import { normalizeOptionalString } from "../coerce/strings.js";
import { findHost } from "../host.js";

export type Env = Record<string, string | undefined>;

/** An embedded host may have an environment of its own. */
export const currentEnv = (): Env => findHost()?.env ?? process.env;

const expandTilde = (path: string, home: () => string): string => resolve(path.replace(/^~(?=$|[\\/])/, home));

/** `OPENCLAW_HOME`, else the user's home folder. */
export const resolveRequiredHomeDir = (env: Env = currentEnv(), homedir: () => string = systemHome): string => {
  const home = (): string => normalizeOptionalString(env.HOME) ?? normalizeOptionalString(env.USERPROFILE) ?? homedir();
  return expandTilde(normalizeOptionalString(env.OPENCLAW_HOME) ?? "~", home);
};

/** An absolute path, with `~` expanded. A blank one stays empty. */
export const resolveUserPath = (input: string, env?: Env, homedir?: () => string): string => {
  const path = normalizeOptionalString(input);
  return path ? expandTilde(path, () => resolveRequiredHomeDir(env, homedir)) : "";
};
