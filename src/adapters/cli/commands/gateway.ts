import { readFileSync } from "node:fs";
import { type Command, Option } from "commander";
import * as Effect from "effect/Effect";
import { parsePort } from "../../../domain/config/listener.js";
import { Activity } from "../../../services/activity.js";
import { Plugins } from "../../../services/plugins.js";
import { Reporter } from "../../../services/reporter.js";
import type { GatewayOptions } from "../../http/gateway.js";

import { nodeHost } from "../../presets/node.js";
import { CliError } from "../command-line.js";
import { blameLivePlugins, type Invocation, runOn } from "../invocation.js";

type Flags = GatewayOptions & { readonly passwordFile?: string; readonly verbose?: boolean };

const readPassword = (file: string): string => {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    const message = `${file} cannot be read (${(error as NodeJS.ErrnoException).code}).`;
    throw new CliError({ code: "gateway_auth_missing", message, fix: "Correct --password-file." });
  }
};

/** The first signal closes the gateway in good order. A second ends the process at once. */
const stopSignal = ({ terminal }: Invocation): Promise<string> =>
  new Promise((resolve) => {
    let signals = 0;
    for (const name of ["SIGINT", "SIGTERM"])
      process.on(name, () => (++signals > 1 ? terminal.exit(1) : resolve(name)));
  });

const runGateway = async (flags: Flags, invocation: Invocation): Promise<void> => {
  const stopped = stopSignal(invocation);
  const startup = new AbortController();
  let listening = false;
  // Nobody is being served yet, so a plugin that is slow to load need not be waited for.
  void stopped.then(() => listening || startup.abort());

  const { serveGateway } = await import("../../http/gateway.js");
  const password = flags.passwordFile === undefined ? flags.password : readPassword(flags.passwordFile);
  const host = nodeHost({ ...invocation.options, asGateway: true, logLevel: flags.verbose ? "debug" : undefined });
  const serve = Effect.gen(function* () {
    yield* blameLivePlugins(invocation);
    const { log } = yield* Reporter;
    const say = (message: string): void => log({ level: "info", source: "gateway", message });
    const { url } = yield* serveGateway({ ...flags, password });
    listening = true;
    const loaded = [...(yield* Plugins).current().outcomes.values()].filter(({ status }) => status === "loaded");
    say(`Listening on ${url}. Plugins loaded: ${loaded.length}.`);
    say(`Stopping, on ${yield* Effect.promise(() => stopped)}.`);
    yield* (yield* Activity).beginClosing;
  });
  await runOn(host, serve, startup.signal).catch((thrown: unknown) => {
    if (!startup.signal.aborted) throw thrown;
  });
};

export const addGatewayCommands = (program: Command, invocation: Invocation): void => {
  program
    .command("gateway")
    .description("Serve the plugins' tools over HTTP")
    .command("run", { isDefault: true })
    .description("Load the plugins, and listen until stopped")
    .option("--port <port>", "0 picks a free one (default: gateway.port, else 18789)", parsePort)
    .option("--bind <mode>", "loopback, lan or custom")
    .option("--auth <mode>", "token, password, or none (on loopback only)")
    .option("--token <token>", "the bearer token (or set CHELA_GATEWAY_TOKEN)")
    .option("--password <password>", "the bearer password")
    .option("--password-file <path>", "read the password from a file")
    .option("--verbose", "log at the debug level")
    // Chela never needs a config file, so OpenClaw's flag for that has nothing to switch.
    .addOption(new Option("--allow-unconfigured").hideHelp())
    .action((flags: Flags) => runGateway(flags, invocation));
};
