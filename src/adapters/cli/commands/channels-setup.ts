import type { Command } from "commander";
import type { Invocation } from "../invocation.js";

export const addChannelSetupCommands = (_channels: Command, _invocation: Invocation): void => {};
