import { mkdirSync, promises } from "node:fs";
import { homedir, hostname } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { Environment } from "../../services/ports/environment.js";

export interface ConfigOptions {
  /** The config itself, or the path of its file. */
  readonly config?: OpenClawConfig | string;
  readonly stateDir?: string;
  /** Defaults to `process.env`. */
  readonly env?: Record<string, string | undefined>;
}

export interface ConfigFile {
  readonly path: string;
  readonly namedBy: "option" | "CHELA_CONFIG_PATH" | "OPENCLAW_CONFIG_PATH" | "default";
}

export const pathResolver =
  (env: NodeJS.ProcessEnv) =>
  (base: string, path: string): string =>
    resolve(base, /^~(?:$|[/\\])/.test(path) ? join(env.HOME || homedir(), path.slice(1)) : path);

/** A path from the command line, which a shell leaves `~` in if it follows `=`. */
export const fromUser = (path: string): string => pathResolver(process.env)(".", path);

/** Nothing for a config given as an object. A blank variable counts as unset. */
export const resolveConfigFile = ({ config, env = process.env }: ConfigOptions): ConfigFile | undefined => {
  const at = (path: string, namedBy: ConfigFile["namedBy"]) => ({ path: pathResolver(env)(".", path), namedBy });
  if (config !== undefined) return typeof config === "string" ? at(config, "option") : undefined;
  for (const variable of ["CHELA_CONFIG_PATH", "OPENCLAW_CONFIG_PATH"] as const) {
    const path = env[variable];
    if (isText(path)) return at(path.trim(), variable);
  }
  return at("~/.chela/chela.json5", "default");
};

export const resolveStateDir = ({ stateDir, env = process.env }: ConfigOptions): string =>
  pathResolver(env)(".", stateDir || env.CHELA_STATE_DIR?.trim() || "~/.chela");

export const environmentLayer = (options: ConfigOptions): Layer.Layer<Environment> =>
  Layer.sync(Environment, () => {
    const variables = options.env ?? process.env;
    const file = resolveConfigFile(options);
    const stateDir = resolveStateDir(options);
    return {
      variables,
      stateDir,
      stateDirForPlugins: () => {
        // On a read-only disk the plugin hears of it when it writes.
        Either.try(() => mkdirSync(stateDir, { recursive: true, mode: 0o700 }));
        return stateDir;
      },
      machineName: hostname(),
      configDir: file ? dirname(file.path) : process.cwd(),
      resolvePath: pathResolver(variables),
      makeFolder: (path) => promises.mkdir(path, { recursive: true, mode: 0o700 }),
      copyBytes: (bytes) => Buffer.from(bytes),
    };
  });
