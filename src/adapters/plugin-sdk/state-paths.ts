import { join } from "node:path";
import { currentEnv, type Env, resolveUserPath } from "./lib/files/home.js";
import { findHost } from "./lib/host.js";
import { requireHost } from "./lib/require-host.js";

export { resolveRequiredHomeDir } from "./lib/files/home.js";

/** The state folder of the caller's host. */
export const resolveStateDir = (env?: Env, _homedir?: () => string): string =>
  requireHost("resolveStateDir").runtime.state.resolveStateDir(env);

/** The same, as of this module's import, and so absent where no host imported it. Prefer `resolveStateDir`. */
export const STATE_DIR: string | undefined = findHost()?.runtime.state.resolveStateDir();

/** `OPENCLAW_OAUTH_DIR`, else `credentials` in the state folder. */
export const resolveOAuthDir = (env: Env = currentEnv(), stateDir?: string): string =>
  resolveUserPath(env.OPENCLAW_OAUTH_DIR ?? "", env) || join(stateDir ?? resolveStateDir(env), "credentials");
