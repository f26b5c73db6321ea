import * as Either from "effect/Either";
import type { NodeHostCommandContext, NodeHostCommandIo } from "../../domain/contract/nodes.js";
import { getIn } from "../../domain/data.js";
import { decode } from "../../domain/decode.js";
import { Frames, READY } from "../../domain/nodes/frames.js";
import {
  fitsFrame,
  InvokeRequest,
  type InvokeResult,
  MAX_CHUNK_BYTES,
  MAX_EVENT_BYTES,
  MAX_JSON_BYTES,
} from "../../domain/nodes/wire.js";
import { toJson } from "../../domain/tools/result.js";
import type { Command, Commands } from "./commands.js";

type Request = (method: string, params: unknown) => Promise<unknown>;
type Outcome = Omit<InvokeResult, "id" | "nodeId">;

/** Input that is held for a command that has yet to call `onInput`. */
const MAX_EARLY_INPUT = 64;
const MAX_MESSAGE_LENGTH = 2_000;

interface Running {
  readonly controller: AbortController;
  onInput: (payloadJSON: string) => void;
}

const failed = (code: string, message: string): Outcome => ({
  ok: false,
  error: { code, message: message.slice(0, MAX_MESSAGE_LENGTH) },
});

/** No piece splits a character, or has more bytes than a chunk may. */
const piecesOf = (text: string): ReadonlyArray<string> =>
  Buffer.byteLength(text) <= MAX_CHUNK_BYTES
    ? [text]
    : (text.match(new RegExp(`.{1,${MAX_CHUNK_BYTES / 4}}`, "gsu")) ?? []);

/** The calls that one connection brings to a node. */
export class Calls {
  private readonly running = new Map<string, Running>();

  constructor(
    private readonly commands: Commands,
    private readonly request: Request,
    private readonly onIdle: () => void,
  ) {}

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  hear(event: string, payload: unknown): void {
    const callAt = (key: string): Running | undefined => this.running.get(String(getIn(payload, [key])));
    if (event === "node.invoke.request") Either.map(decode(InvokeRequest, payload), (asked) => void this.serve(asked));
    if (event === "node.invoke.cancel") callAt("invokeId")?.controller.abort(new Error("The call was cancelled."));
    if (event === "node.invoke.input") callAt("id")?.onInput(String(getIn(payload, ["payloadJSON"])));
  }

  abortAll(): void {
    for (const { controller } of this.running.values()) controller.abort(new Error("The gateway has gone."));
  }

  private async serve(asked: InvokeRequest): Promise<void> {
    const { id, nodeId } = asked;
    if (this.running.has(id)) return;
    const call: Running = { controller: new AbortController(), onInput: () => {} };
    const { signal } = call.controller;
    this.running.set(id, call);
    const command = this.commands.find(asked.command);
    // A handler that ignores its signal must not keep the node busy for good.
    const aborted = new Promise<Outcome>((resolve) =>
      signal.addEventListener("abort", () => resolve(failed("UNAVAILABLE", String(getIn(signal.reason, ["message"]))))),
    );
    const outcome = command
      ? await Promise.race([aborted, this.run(command, asked, call)])
      : failed("UNAVAILABLE", "The command is not available on this node.");
    // If the gateway has gone, it has told the caller so itself.
    await this.request("node.invoke.result", { id, nodeId, ...outcome }).catch(() => {});
    this.running.delete(id);
    if (this.isIdle) this.onIdle();
  }

  private async run(command: Command, asked: InvokeRequest, call: Running): Promise<Outcome> {
    const { signal } = call.controller;
    const context: NodeHostCommandContext = {
      signal,
      ...(asked.sessionKey && { sessionKey: asked.sessionKey }),
      sendNodeEvent: async (event, payload) => {
        const payloadJSON = toJson(payload) || null;
        if (Buffer.byteLength(payloadJSON ?? "") > MAX_EVENT_BYTES)
          throw new RangeError(`A node's event may have ${MAX_EVENT_BYTES} bytes.`);
        return this.request("node.event", { event, payloadJSON });
      },
    };
    const [definition] = command.args;
    const stream = definition.duplex ? this.openStream(command, asked, call) : undefined;
    try {
      const text: unknown = await command.owner.launch(() =>
        definition.handle(asked.paramsJSON ?? null, stream?.io, context),
      );
      await stream?.flushed();
      if (text !== undefined && text !== null && typeof text !== "string")
        throw new Error("handle() must give JSON text: use JSON.stringify.");
      if (!fitsFrame(text ?? "")) throw new Error(`The result has more than ${MAX_JSON_BYTES} bytes.`);
      return { ok: true, ...(text && { payloadJSON: text }) };
    } catch (thrown) {
      return failed("INVALID_REQUEST", signal.aborted ? "It was aborted." : this.commands.blame(command, thrown));
    } finally {
      stream?.close();
    }
  }

  private openStream(command: Command, { id: invokeId, nodeId }: InvokeRequest, call: Running) {
    const { controller } = call;
    const fail = (thrown: unknown): void => {
      if (!controller.signal.aborted) controller.abort(new Error(this.commands.blame(command, thrown)));
    };
    let seq = 0;
    let sending: Promise<unknown> = Promise.resolve();
    const emitChunk = (text: string): Promise<void> => {
      const sent = sending.then(async () => {
        for (const chunk of piecesOf(text)) {
          controller.signal.throwIfAborted();
          await this.request("node.invoke.progress", { invokeId, nodeId, seq: seq++, chunk });
        }
      });
      sending = sent.catch(() => {});
      return sent;
    };
    const frames = new Frames({ write: emitChunk, onFault: fail });
    controller.signal.addEventListener("abort", () => frames.close(controller.signal.reason));

    const early: string[] = [];
    call.onInput = (input) =>
      void (early.push(input) > MAX_EARLY_INPUT && fail(new Error("Nothing listens for input.")));
    const onInput: NodeHostCommandIo["onInput"] = (listener) => {
      call.onInput = (input) => {
        try {
          if (!controller.signal.aborted) command.owner.enter(() => listener(input));
        } catch (thrown) {
          fail(thrown);
        }
      };
      early.splice(0).forEach(call.onInput);
    };

    let isAnnounced = false;
    const io: NodeHostCommandIo = {
      signal: controller.signal,
      emitChunk,
      onInput,
      frames: {
        send: (message) => frames.send(message),
        onMessage: (listener) => {
          const stop = frames.listen(listener);
          onInput((input) => frames.receive(input));
          if (!isAnnounced) emitChunk(READY).catch(fail);
          isAnnounced = true;
          return stop;
        },
      },
    };
    return {
      io,
      /** What the handler sent and did not wait for still goes before its result. */
      flushed: () => frames.flushed().then(() => sending),
      close: () => frames.close(new Error("The command has ended.")),
    };
  }
}
