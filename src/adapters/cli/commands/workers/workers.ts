import type { Command } from "commander";
import type { Invocation } from "../../invocation.js";

const bodies = () => import("./workers-run.js");

export const addWorkersCommands = (program: Command, invocation: Invocation): void => {
  const workers = program
    .command("workers")
    .description("Lease machines from plugins' providers, and run commands there");
  const subcommand = (name: string, description: string): Command =>
    workers.command(name).description(description).option("--json", "print JSON");

  subcommand("create", "Lease a machine, and print its worker's id")
    .argument("<profile>", "a name under cloudWorkers.profiles")
    .option("--key <key>", "the idempotency key: a repeat means the same worker (default: a new one)")
    .action(async (profile: string, { key }: { key?: string }) => (await bodies()).create(invocation, profile, key));
  subcommand("list", "List the workers").action(async () => (await bodies()).list(invocation));
  subcommand("exec", "Run a command on a worker over SSH, and exit with its code")
    .argument("<id>")
    .argument("<command...>", "a program and its arguments, after --")
    .action(async (id: string, command: string[]) => (await bodies()).exec(invocation, id, command));
  subcommand("destroy", "Tear a worker down")
    .argument("<id>")
    .action(async (id: string) => (await bodies()).destroy(invocation, id));
};
