import { readFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import * as Effect from "effect/Effect";
import { Plugins } from "../../../services/plugins.js";
import { Reporter } from "../../../services/reporter.js";
import type { GatewayOptions } from "../../http/gateway.js";
import { writeToStderr } from "../../log/stderr.js";
import { nodeHost } from "../../presets/node.js";
import { CliError } from "../command-line.js";
import { blameLivePlugins, type Invocation, runOn } from "../invocation.js";

type Flags = GatewayOptions & { readonly passwordFile?: string; readonly verbose?: boolean };

const readPassword = (file: string): Promise<string> =>
  readFile(file, "utf8").catch(({ code }: NodeJS.ErrnoException) => {
    throw new CliError({
      code: "gateway_auth_missing",
      message: `${file} cannot be read (${code}).`,
      fix: "Correct --password-file.",
    });
  });

/** The first signal closes the gateway in good order. A second ends the process at once. */
const stopSignal = Effect.async<string>((resume) => {
  const signals = ["SIGINT", "SIGTERM"];
  const stop = (signal: string): void => {
    for (const name of signals) process.off(name, stop);
    resume(Effect.succeed(signal));
  };
  for (const name of signals) process.on(name, stop);
});

export const addGatewayCommands = (program: Command, invocation: Invocation): void => {
  program
    .command("gateway")
    .description("Serve the plugins' tools over HTTP")
    .command("run", { isDefault: true })
    .description("Load the plugins, and listen until stopped")
    .option("--port <port>", "0 picks a free one (default: gateway.port, else 18789)", (port) =>
      Number(port || Number.NaN),
    )
    .option("--bind <mode>", "loopback, lan or custom")
    .option("--auth <mode>", "token, password, or none (on loopback only)")
    .option("--token <token>", "the bearer token (or set CHELA_GATEWAY_TOKEN)")
    .option("--password <password>", "the bearer password")
    .option("--password-file <path>", "read the password from a file")
    .option("--verbose", "log at the debug level")
    // Chela never needs a config file, so OpenClaw's flag for that has nothing to switch.
    .addOption(new Option("--allow-unconfigured").hideHelp())
    .action(async (flags: Flags) => {
      const { serveGateway } = await import("../../http/gateway.js");
      const password = flags.passwordFile ? await readPassword(flags.passwordFile) : flags.password;
      await runOn(
        nodeHost({ ...invocation.options, log: writeToStderr, logLevel: flags.verbose ? "debug" : undefined }),
        Effect.gen(function* () {
          yield* blameLivePlugins(invocation);
          const { log } = yield* Reporter;
          const say = (message: string): void => log({ level: "info", source: "gateway", message });
          const { url } = yield* serveGateway({ ...flags, password });
          const loaded = [...(yield* Plugins).current().outcomes.values()].filter(({ status }) => status === "loaded");
          say(`Listening on ${url}. Plugins loaded: ${loaded.length}.`);
          say(`Stopping, on ${yield* stopSignal}.`);
        }),
      );
    });
};
