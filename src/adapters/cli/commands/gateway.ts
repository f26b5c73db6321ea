import { type Command, Option } from "commander";
import { parsePort } from "../../../domain/config/listener.js";
import type { Invocation } from "../invocation.js";
import type { RunFlags } from "./gateway-run.js";

export const addGatewayCommands = (program: Command, invocation: Invocation): void => {
  program
    .command("gateway")
    .description("Run a gateway, or talk to one")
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
    .action(async (flags: RunFlags) => (await import("./gateway-run.js")).runGateway(flags, invocation));
};
