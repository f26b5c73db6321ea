/** The plugins, and their settings, that the command line of `mcp serve` names. */
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { isRecord } from "../../../../domain/data.js";
import { ConfigError } from "../../../../domain/errors.js";
import { InstallError } from "../../../../domain/installs/errors.js";
import type { TrackedInstall } from "../../../../domain/installs/records.js";
import { formatSpec, parseNpmSpec } from "../../../../domain/installs/source.js";
import { Installs } from "../../../../services/host/installs.js";
import { resolveStateDir } from "../../../config/environment.js";
import type { PluginInput } from "../../../discovery/layer.js";
import { readInstalls } from "../../../installs/records-file.js";
import { installHost } from "../../../presets/install-host.js";
import type { PluginConfig } from "../../../presets/tool-server-host.js";
import { CliError } from "../../command-line.js";
import { type Invocation, runOn } from "../../invocation.js";
import { readJsonArgument } from "../../json-argument.js";
import { progress } from "../../terminal.js";

const isFromNpm = (input: PluginInput): input is string => typeof input === "string" && input.startsWith("npm:");

const installedIn = (dir: string, name: string): TrackedInstall | undefined =>
  Either.getOrThrowWith(readInstalls(dir), ConfigError.from).find(({ resolvedName }) => resolvedName === name);

/** The installer's own fixes name flags that only `plugins install` has. */
const withOwnFix = (error: unknown, spec: string): unknown =>
  error instanceof InstallError && /--(force|acknowledge)/.test(error.fix)
    ? new CliError({
        code: error.code,
        message: error.message,
        fix: `Run "chela plugins install ${spec}", which can overrule this. The installed copy is then used.`,
      })
    : error;

/**
 * The folder of a package, which is fetched through the install gates the first time. Each spec has a store of its own
 * and the config is left alone, so that one client's plugin does not turn up in the gateway, or in another client.
 */
const folderOf = async (word: string, { options, strays }: Invocation, signal: AbortSignal): Promise<string> => {
  const parsed = Either.getOrThrowWith(parseNpmSpec(word), InstallError.from);
  const { name, selector } = parsed;
  const spec = formatSpec(parsed);
  const stateDir = resolveStateDir(options);
  const own = installedIn(stateDir, name);
  if (own && (selector === undefined || selector === own.resolvedVersion || spec === own.spec)) return own.installPath;

  const store = join(stateDir, "cache", "plugins", spec.replace("/", "+"));
  const cached = installedIn(store, name);
  if (cached) return cached.installPath;

  const host = installHost(
    { ...options, plugins: options.plugins?.filter((input) => !isFromNpm(input)) },
    (snapshot, reporter) => strays.blameOn(() => snapshot, reporter),
    store,
  );
  const asked = { progress, keepConfig: true, replace: own !== undefined, expectedPluginId: own?.id };
  const install = Effect.flatMap(Installs, (installs) => installs.install({ from: "npm", spec }, asked));
  const failure = await runOn(host, install, signal).catch((thrown: unknown) => thrown);
  // A client may start its server twice at once, and the one that waited finds the work done.
  const fetched = installedIn(store, name);
  if (!fetched) throw withOwnFix(failure, spec);
  progress(`${fetched.resolvedSpec} is in ${fetched.installPath}.`);
  return fetched.installPath;
};

/** What `--plugin` named, with a folder in place of each `npm:` spec. */
export const fetchPlugins = async (invocation: Invocation, signal: AbortSignal): Promise<PluginInput[]> => {
  const inputs: PluginInput[] = [];
  for (const input of invocation.options.plugins ?? [])
    inputs.push(isFromNpm(input) ? await folderOf(input, invocation, signal) : input);
  return inputs;
};

const readPluginConfig = async (word: string): Promise<PluginConfig> => {
  const [, pluginId, text = ""] = /^(?:([^\s{="']+)=)?(.*)$/s.exec(word.trim()) ?? [];
  // `-` would be read from standard input, which is the protocol's.
  const config = text === "" || text === "-" ? undefined : await readJsonArgument("--plugin-config", text);
  if (isRecord(config)) return { pluginId, config };
  throw new CliError({
    code: "request_invalid",
    message: "--plugin-config needs a JSON object.",
    fix: `Write '{"key": "value"}', or 'id={"key": "value"}' to say which plugin it is for.`,
  });
};

export const readPluginConfigs = (words: ReadonlyArray<string>): Promise<ReadonlyArray<PluginConfig>> =>
  Promise.all(words.map(readPluginConfig));
