import type { Command } from "commander";
import type { Invocation } from "../invocation.js";
import { addChannelSetupCommands } from "./channels-setup.js";

export const addChannelsCommands = (program: Command, invocation: Invocation): void => {
  const channels = program.command("channels").description("Set up chat channels, and see how they are doing");
  addChannelSetupCommands(channels, invocation);
};
