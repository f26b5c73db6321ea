import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { type GatewayOptions, parsePort } from "../../domain/config/listener.js";
import { CliError } from "./command-line.js";

export type ListenFlags = GatewayOptions & { readonly passwordFile?: string };

/** For a command that opens a port. */
export const withListenFlags = (command: Command, defaultPort: string): Command =>
  command
    .option("--port <port>", `0 picks a free one (default: ${defaultPort})`, parsePort)
    .option("--bind <mode>", "loopback, lan or custom")
    .option("--auth <mode>", "token, password, or none (on loopback only)")
    .option("--token <token>", "the bearer token (or set CHELA_GATEWAY_TOKEN)")
    .option("--password <password>", "the bearer password")
    .option("--password-file <path>", "read the password from a file");

const readPassword = (file: string): string => {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    const message = `${file} cannot be read (${(error as NodeJS.ErrnoException).code}).`;
    throw new CliError({ code: "gateway_auth_missing", message, fix: "Correct --password-file." });
  }
};

export const passwordOf = ({ password, passwordFile }: ListenFlags): string | undefined =>
  passwordFile === undefined ? password : readPassword(passwordFile);
