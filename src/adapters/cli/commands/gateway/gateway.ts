import { type Command, Option } from "commander";
import { parsePort } from "../../../../domain/config/listener.js";
import { DEFAULT_TIMEOUT_MS, milliseconds } from "../../client/options.js";
import type { Invocation } from "../../invocation.js";
import { withListenFlags } from "../../listen-flags.js";
import type { DashboardFlags } from "./dashboard-run.js";
import type { RunFlags } from "./gateway-run.js";

export const addGatewayCommands = (program: Command, invocation: Invocation): void => {
  const run = program
    .command("gateway")
    .description("Run a gateway, or talk to one")
    .command("run", { isDefault: true })
    .description("Load the plugins, and listen until stopped");
  withListenFlags(run, "gateway.port, else 18789")
    .option("--verbose", "log at the debug level")
    // Chela never needs a config file, so OpenClaw's flag for that has nothing to switch.
    .addOption(new Option("--allow-unconfigured").hideHelp())
    .action(async (flags: RunFlags) => (await import("./gateway-run.js")).runGateway(flags, invocation));

  program
    .command("dashboard")
    .description("Open the Control UI of a running gateway")
    .option("--no-open", "print its address, and start no browser")
    .addOption(new Option("--url <url>", "the gateway's address, with the page's base path").conflicts("port"))
    .option("--port <port>", "the port of the gateway on this machine", parsePort)
    .option("--timeout <ms>", "how long to wait for an answer", milliseconds, DEFAULT_TIMEOUT_MS)
    .option("--json", "print JSON, and start no browser")
    .action(async (flags: DashboardFlags) => (await import("./dashboard-run.js")).showDashboard(flags, invocation));
};
