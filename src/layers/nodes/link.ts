import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { NodeToolDescriptor } from "../../domain/contract/nodes.js";
import { type NodeError, refused, unavailable } from "../../domain/nodes/errors.js";
import { granted, type NodeRecord, type Surface } from "../../domain/nodes/pairing.js";
import {
  DEFAULT_TIMEOUT_MS,
  fitsFrame,
  type InvokeProgress,
  type InvokeRequest,
  type InvokeResult,
  MAX_CALLS_PER_NODE,
  MAX_JSON_BYTES,
  type NodeCall,
  type Payload,
  payloadOf,
} from "../../domain/nodes/wire.js";
import { messageOf, plainLine } from "../../domain/text.js";
import { toJson } from "../../domain/tools/result.js";
import type { NodeSocket, NodeStream } from "../../services/nodes/nodes.js";

const MAX_ERROR_LENGTH = 2_000;

interface Waiting {
  readonly command: string;
  readonly stream: NodeStream | undefined;
  readonly settle: (outcome: Either.Either<Payload, NodeError>) => void;
  chunks: number;
}

/** As OpenClaw tells of a call that reached the node. */
const afterDispatch = (code: string, message: string) => ({
  nodeError: { code, message },
  nodeCommandDispatched: true,
});

const paramsText = ({ command, params }: NodeCall): Either.Either<string | null, NodeError> =>
  Either.try({
    try: () => toJson(params) || null,
    catch: (thrown) =>
      refused("request_invalid", `The params cannot be written as JSON: ${messageOf(thrown)}`, "Correct the params."),
  }).pipe(
    Either.filterOrLeft(
      (json) => fitsFrame(json ?? ""),
      () => refused("node_limit", `The params of ${command} have more than ${MAX_JSON_BYTES} bytes.`, "Send less."),
    ),
  );

/** In quotes, for a message. */
export const nameOf = ({ label, profile, nodeId }: NodeRecord): string =>
  JSON.stringify(label ?? profile.displayName ?? nodeId.slice(0, 12));

/** One connection of a node, and the calls that it has yet to answer. It judges none of them. */
export class Link {
  readonly declared: Surface;
  readonly connectedAtMs: number;
  tools: ReadonlyArray<NodeToolDescriptor> = [];
  private readonly waiting = new Map<string, Waiting>();
  private hasEnded = false;

  constructor(
    readonly socket: NodeSocket,
    /** As last read from the store. */
    public record: NodeRecord,
    private readonly redact: (text: string) => string,
  ) {
    this.declared = socket.declaration.surface;
    this.connectedAtMs = record.lastConnectedAtMs;
  }

  get name(): string {
    return nameOf(this.record);
  }

  get granted(): Surface {
    return granted(this.declared, this.record.approved);
  }

  /** With no record, nothing of it is approved any more. */
  follow(stored: NodeRecord | undefined): void {
    this.record = stored ?? { ...this.record, approved: undefined, pending: undefined };
  }

  ask(call: NodeCall, stream?: NodeStream): Effect.Effect<Payload, NodeError> {
    const { nodeId, command, sessionKey, timeoutMs = DEFAULT_TIMEOUT_MS, idempotencyKey = crypto.randomUUID() } = call;
    const asked = Effect.flatMap(paramsText(call), (paramsJSON) =>
      this.send(
        { id: crypto.randomUUID(), nodeId, command, paramsJSON, timeoutMs, idempotencyKey, sessionKey },
        stream,
      ),
    );
    if (timeoutMs === 0) return asked;
    const onTimeout = (): NodeError => {
      const message = `The node ${this.name} did not answer ${command} in ${timeoutMs} ms.`;
      const fix = "Raise the timeout. The command was told to cancel, and may have run.";
      return unavailable("node_timeout", message, fix, afterDispatch("TIMEOUT", message));
    };
    return Effect.timeoutFail(asked, { duration: timeoutMs, onTimeout });
  }

  result(result: InvokeResult): boolean {
    const call = this.waiting.get(result.id);
    if (!call) return false;
    if (result.ok) call.settle(Either.right(payloadOf(result)));
    else {
      const told = (text: string): string => plainLine(this.redact(text.slice(0, MAX_ERROR_LENGTH)));
      const [code, said] = [
        told(result.error?.code ?? "UNAVAILABLE"),
        told(result.error?.message ?? "no reason given"),
      ];
      const message = `${call.command} failed on the node ${this.name}: ${said}`;
      call.settle(
        Either.left(unavailable("node_command_failed", message, "See the node's log.", afterDispatch(code, said))),
      );
    }
    return true;
  }

  progress({ invokeId, seq, chunk }: InvokeProgress): boolean {
    const call = this.waiting.get(invokeId);
    if (!call?.stream || seq < call.chunks) return false;
    if (seq === call.chunks++) call.stream.onChunk(chunk);
    else {
      this.cancel(invokeId);
      const message = `The node ${this.name} left out a chunk of ${call.command}.`;
      call.settle(Either.left(unavailable("node_stream_invalid", message, "See the node's log.")));
    }
    return true;
  }

  end(): void {
    this.hasEnded = true;
    for (const { command, settle } of this.waiting.values()) {
      const message = `The node ${this.name} disconnected before it answered ${command}.`;
      const fix = "The command may have run. Call again once the node is back.";
      settle(Either.left(unavailable("node_disconnected", message, fix, afterDispatch("DISCONNECTED", message))));
    }
  }

  private send(request: InvokeRequest, stream: NodeStream | undefined): Effect.Effect<Payload, NodeError> {
    const { id, nodeId, command } = request;
    return Effect.async((resume) => {
      if (this.hasEnded) return resume(notConnected(this.name));
      if (this.waiting.size >= MAX_CALLS_PER_NODE) {
        const message = `The node ${this.name} has ${MAX_CALLS_PER_NODE} calls under way.`;
        return resume(unavailable("node_limit", message, "Wait for an answer."));
      }
      let seq = 0;
      try {
        stream?.open((payloadJSON) => this.socket.send("node.invoke.input", { id, nodeId, seq: seq++, payloadJSON }));
      } catch (thrown) {
        return resume(refused("node_cancelled", messageOf(thrown), "Make a new call."));
      }
      const settle: Waiting["settle"] = (outcome) => {
        this.waiting.delete(id);
        resume(outcome);
      };
      this.waiting.set(id, { command, stream, settle, chunks: 0 });
      void this.socket.send("node.invoke.request", request);
      return Effect.sync(() => this.cancel(id));
    });
  }

  private cancel(invokeId: string): void {
    if (this.waiting.delete(invokeId))
      void this.socket.send("node.invoke.cancel", { invokeId, nodeId: this.record.nodeId });
  }
}

export const notConnected = (name: string): NodeError =>
  unavailable(
    "node_not_connected",
    `The node ${name} is not connected.`,
    'See "chela nodes status", and start "chela node run" on it.',
    { code: "NOT_CONNECTED", nodeCommandDispatched: false },
  );
