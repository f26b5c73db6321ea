import type { Command } from "commander";
import type { Invocation } from "../../invocation.js";
import { addModelsAuthCommands } from "./auth.js";
import type { ListFlags, StatusFlags } from "./models-run.js";

const bodies = () => import("./models-run.js");

export const addModelsCommands = (program: Command, invocation: Invocation): void => {
  const models = program.command("models").description("List models, and sign in to their providers");
  const subcommand = (name: string, description: string): Command =>
    models
      .command(name, { isDefault: name === "status" })
      .description(description)
      .option("--json", "print JSON");

  subcommand("list", "List the configured models, and those of providers that have a key")
    .option("--all", "list every model of every kind")
    .option("--provider <id>", "list all of one provider's")
    .option("--local", "only those on this machine")
    .option("--refresh", "ask the providers again, as every run of this command does")
    .option("--agent <id>", "the agent (default: the default one)")
    .option("--plain", "print one name a line")
    .action(async (flags: ListFlags) => (await bodies()).list(invocation, flags));
  subcommand("status", "Show an agent's model and fall-backs, and whether they have keys")
    .option("--agent <id>", "the agent (default: the default one)")
    .option("--check", "exit with 1 if one of them has no key, or cannot be found")
    .option("--plain", "print only the model")
    .action(async (flags: StatusFlags) => (await bodies()).status(invocation, flags));
  subcommand("set", "Set the agents' default model")
    .argument("<model>", "provider/model, or an alias")
    .action(async (model: string) => (await bodies()).set(invocation, model));
  addModelsAuthCommands(models, invocation);
};
