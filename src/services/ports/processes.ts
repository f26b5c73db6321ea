import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { CommandOptions, CommandResult } from "../../domain/contract/runtime.js";

/** Port: runs programs for plugins, never through a shell. Closing the host stops those that still run, and waits for them. */
export class Processes extends Context.Tag("chela/Processes")<
  Processes,
  {
    /** Fails only if the program cannot be started. Any exit, a timeout included, is a result. */
    readonly run: (argv: ReadonlyArray<string>, options: CommandOptions) => Effect.Effect<CommandResult, Error>;
  }
>() {}
