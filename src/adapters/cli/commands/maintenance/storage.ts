import type { Command } from "commander";
import type { Invocation } from "../../invocation.js";

const bodies = () => import("./storage-run.js");

export const addStorageCommands = (program: Command, invocation: Invocation): void => {
  const storage = program.command("storage").description("Back up the store, restore it, or move it to PostgreSQL");
  storage
    .command("export")
    .description("Write a snapshot of the store, with its credentials. Gateways may keep running.")
    .argument("[file]", "a new file, or - for standard output", "-")
    .option("--force", "replace the file if it exists")
    .option("--json", "print JSON")
    .action(async (file: string, { force = false }) => (await bodies()).runExport(invocation, file, force));
  storage
    .command("import")
    .description("Fill the store from an export, wholly or not at all. Stop its gateways first.")
    .argument("<file>", "an export, or - for standard input")
    .option("--replace", "delete what the store holds")
    .option("--json", "print JSON")
    .action(async (file: string, { replace = false }) => (await bodies()).runImport(invocation, file, replace));
};
