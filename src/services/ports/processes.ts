import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { CommandOptions, CommandResult } from "../../domain/contract/runtime.js";

export interface Program {
  readonly command: string;
  readonly args: ReadonlyArray<string>;
  readonly cwd: string;
  /** All of its variables. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly input: string;
  /** It must not throw. */
  readonly onOutput: (stream: "stdout" | "stderr", text: string) => void;
}

/** Port: runs programs for plugins, never through a shell. Closing the host stops those that still run, and waits for them. */
export class Processes extends Context.Tag("chela/Processes")<
  Processes,
  {
    /** Fails only if the program cannot be started. Any exit, a timeout included, is a result. */
    readonly run: (argv: ReadonlyArray<string>, options: CommandOptions) => Effect.Effect<CommandResult, Error>;
    /** The same, with the output told as it comes. However it ends, interrupted too, all that it started has ended. */
    readonly stream: (program: Program) => Effect.Effect<Pick<CommandResult, "code" | "signal">, Error>;
    /** Writes a file for a program, in a private folder under `parent` or the system's own. It lasts as long as the scope. */
    readonly stage: (
      name: string,
      content: { readonly text: string } | { readonly base64: string },
      parent?: string,
    ) => Effect.Effect<string, Error, Scope.Scope>;
  }
>() {}
