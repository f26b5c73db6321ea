import type { Readable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { ErrorCode, type JSONRPCMessage, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Scope from "effect/Scope";
import { getIn } from "../../../domain/data.js";
import type { Caller } from "../../../domain/tools/call.js";
import { MAX_LINE_BYTES } from "./limits.js";
import { serveTools, type ToolServerNeeds } from "./tool-server.js";

const NEWLINE = 0x0a;

/** The SDK's own transport leaves a bad line unanswered, closes on a long one, and does not notice the end of input. */
class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: Transport["onclose"];
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly input: Readable,
    private readonly write: (text: string) => void,
    private readonly onEnd: () => void,
  ) {}

  async start(): Promise<void> {
    const end = (): void => {
      this.endLine();
      // The last requests are to be admitted before anyone closes the host.
      setImmediate(this.onEnd);
    };
    this.input.on("data", this.read).once("end", end).on("error", end);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.input.off("data", this.read).pause();
    this.onclose?.();
  }

  private readonly read = (chunk: Buffer): void => {
    let rest = chunk;
    for (let at = rest.indexOf(NEWLINE); at >= 0; at = rest.indexOf(NEWLINE)) {
      this.keep(rest.subarray(0, at));
      this.endLine();
      rest = rest.subarray(at + 1);
    }
    this.keep(rest);
  };

  private keep(part: Buffer): void {
    this.size += part.length;
    if (this.size > MAX_LINE_BYTES) this.parts = [];
    else this.parts.push(part);
  }

  private endLine(): void {
    const tooLong = this.size > MAX_LINE_BYTES;
    // `trim` also takes off a byte order mark and a carriage return.
    const line = Buffer.concat(this.parts).toString().trim();
    this.parts = [];
    this.size = 0;
    if (tooLong) this.refuse(ErrorCode.InvalidRequest, `The line is over the limit of ${MAX_LINE_BYTES} bytes.`);
    else if (line !== "") this.take(line);
  }

  private take(line: string): void {
    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      this.refuse(ErrorCode.ParseError, "The line is not valid JSON. Send one message on each line.");
      return;
    }
    const { data } = JSONRPCMessageSchema.safeParse(value);
    // An id without a method is that of one of the server's own requests.
    const id = getIn(value, ["method"]) === undefined ? undefined : getIn(value, ["id"]);
    if (data) this.onmessage?.(data);
    else this.refuse(ErrorCode.InvalidRequest, "The line is not a JSON-RPC 2.0 message.", id);
  }

  private refuse(code: ErrorCode, message: string, id?: unknown): void {
    const known = typeof id === "string" || typeof id === "number";
    void this.send({ jsonrpc: "2.0", ...(known && { id }), error: { code, message } });
  }
}

/** Serves one client, a message on each line. `ended` waits for the end of its input; answers are still written then. */
export const serveStdio = (
  input: Readable,
  write: (text: string) => void,
  caller: Caller,
): Effect.Effect<{ readonly ended: Effect.Effect<void> }, never, ToolServerNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const end = yield* Deferred.make<void>();
    const ended = Deferred.await(end);
    const transport = new LineTransport(input, write, () => Deferred.unsafeDone(end, Exit.void));
    yield* serveTools(transport, caller, { gone: ended });
    return { ended };
  });
