import type { Command } from "commander";
import type { Invocation } from "../invocation.js";

export const addInferCommands = (_program: Command, _invocation: Invocation): void => {};
