/** How a plugin's sign-in talks to the user of a command: at a terminal, or through a pipe. */
import { createInterface, type Interface } from "node:readline";
import { isatty } from "node:tty";
import { format } from "node:util";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { RuntimeEnv } from "../../domain/contract/channels.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { Login } from "../../services/turns/model-auth.js";
import { createTerminalPrompter } from "../plugin-sdk/lib/setup/terminal-prompter.js";
import { isRemote, openBrowser } from "./open-browser.js";

/** For plugin code that a command runs. */
export const commandRuntime = (redact: (text: string) => string): RuntimeEnv => {
  // A QR code is drawn with control sequences, so they stay.
  const log = (...args: unknown[]): void => void process.stderr.write(`${redact(format(...args))}\n`);
  const exit = (code: number): never => {
    throw new Error(`It gave up, with code ${code}.`);
  };
  return { log, error: log, exit };
};

/** Standard input, line by line. It is left alone until a line is wanted. */
const pipedLines = () => {
  let reader: Interface | undefined;
  let lines: AsyncIterator<string> | undefined;
  let ahead: Promise<string | undefined> | undefined;
  return {
    peek: (): Promise<string | undefined> => {
      reader ??= createInterface({ input: process.stdin });
      lines ??= reader[Symbol.asyncIterator]();
      ahead ??= lines.next().then(({ value }) => value);
      return ahead;
    },
    advance: (): void => {
      ahead = undefined;
    },
    close: (): void => reader?.close(),
  };
};

type Dialogue = Pick<Login, "isRemote" | "openUrl" | "peek" | "prompter" | "runtime">;

export const openDialogue = ({ conceal, redact }: Reporter["Type"]): Effect.Effect<Dialogue, never, Scope.Scope> =>
  Effect.gen(function* () {
    const piped = isatty(0) ? undefined : pipedLines();
    yield* Effect.addFinalizer(() => Effect.sync(() => piped?.close()));
    const runtime = commandRuntime(redact);
    return {
      runtime,
      prompter: createTerminalPrompter({ redact, onSecret: conceal, piped }),
      peek: piped?.peek,
      isRemote: isRemote(),
      openUrl: async (url) => {
        runtime.log(`Open: ${url}`);
        if (!piped && !isRemote()) openBrowser(url);
      },
    };
  });
