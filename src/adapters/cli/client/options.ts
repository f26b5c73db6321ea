import { type Command, InvalidArgumentError, Option } from "commander";
import { parsePort } from "../../../domain/config/listener.js";
import type { TargetOptions } from "../../../domain/gateway/target.js";

/** How a command finds its gateway. What is left out comes from the environment or the config. */
export interface ClientFlags extends TargetOptions {
  readonly tlsFingerprint?: string;
  readonly expectUrl?: string;
  /** For connecting, and for each call, in milliseconds. */
  readonly timeout?: number;
}

export const DEFAULT_TIMEOUT_MS = 10_000;

export const milliseconds = (text: string): number => {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number of milliseconds, above 0.");
  return Number(text);
};

/** Adds the options that say where the gateway is, and how to sign in. */
export const withAddressOptions = (command: Command): Command =>
  command
    .addOption(new Option("--url <url>", "the gateway's ws:// or wss:// address").conflicts("port"))
    .option("--port <port>", "the port of the gateway on this machine", parsePort)
    .option("--token <token>", "its token (default: the config's, else CHELA_GATEWAY_TOKEN)")
    .option("--password <password>", "its password")
    .option("--tls-fingerprint <sha256>", "trust only the certificate with this fingerprint");

/** Adds the options of `ClientFlags`, and `--json`. */
export const withClientOptions = (command: Command, timeoutMs = DEFAULT_TIMEOUT_MS): Command =>
  withAddressOptions(command)
    .option("--timeout <ms>", "how long to wait for an answer", milliseconds, timeoutMs)
    .option("--json", "print JSON");
