import type { Command } from "commander";
import type { Invocation } from "../invocation.js";
import { addModelsAuthCommands } from "./models-auth.js";

export const addModelsCommands = (program: Command, invocation: Invocation): void => {
  const models = program.command("models").description("List models, and sign in to their providers");
  addModelsAuthCommands(models, invocation);
};
