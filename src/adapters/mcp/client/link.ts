import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { mcpClientCodes } from "../../../domain/diagnostics/codes/mcp-client.js";

export const MAX_MESSAGE_MIB = 32;
export const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 1024 * 1024;

/** What went wrong. Its message goes on from the server's name, as in "exited with code 1", and holds no secret. */
export class Failure extends Error {
  constructor(
    readonly code: keyof typeof mcpClientCodes,
    message: string,
    /** Of the HTTP answer, if that was the trouble. */
    readonly status?: number,
  ) {
    super(message);
  }
}

export const tooLarge = (): Failure =>
  new Failure("mcp_reply_invalid", `sent a message of more than ${MAX_MESSAGE_MIB} MiB`);

/** What carries one connection's messages. */
export interface Link {
  readonly transport: Transport;
  /** Called once, after the transport has closed. It frees all that the link holds, in bounded real time. */
  readonly release: () => Promise<void>;
}

export interface LinkEvents {
  /** Closes the transport before it returns. Only the first call counts. */
  readonly lose: (why: Failure) => void;
  readonly log: (line: string) => void;
  readonly toolsChanged: () => void;
  /** False while a remote link must send nothing of its own accord. */
  readonly mayAct: () => boolean;
}

/** Waits for `work`, whatever comes of it, or for `ms` of real time: a test's clock must not hold up a close. */
export const atMost = (ms: number, work: Promise<unknown>): Promise<void> =>
  new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(done, ms);
    work.then(done, done);
  });
