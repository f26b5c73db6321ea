import type { Command } from "commander";
import type { Invocation } from "../invocation.js";

export const addPairingCommands = (_program: Command, _invocation: Invocation): void => {};
