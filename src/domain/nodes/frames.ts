import * as Either from "effect/Either";
import * as Encoding from "effect/Encoding";
import { fromJson, isRecord } from "../data.js";
import { type NodeError, refused } from "./errors.js";

/** Binary messages over a call's text chunks, in the form that OpenClaw's gateway and node host use. */

export const MAX_MESSAGE_BYTES = 100 * 1024 * 1024;
const FRAGMENT_BYTES = 8 * 1024;

/** What is held for a listener that has yet to be set. */
const MAX_EARLY = { messages: 8, bytes: 1024 * 1024 };

/** The node's first frame, once it listens. */
export const READY = JSON.stringify({ v: 1, kind: "ready" });

type Listener = (message: Uint8Array) => unknown;

interface FramesOptions {
  /** Resolves when there is room for the next. */
  readonly write: (frame: string) => Promise<void>;
  /** The channel is closed by then. */
  readonly onFault: (error: unknown) => void;
  readonly onReady?: () => void;
  readonly maxMessageBytes?: number | undefined;
  /** Of the messages whose listener has not finished. */
  readonly maxOutstandingBytes?: number | undefined;
}

const malformed = (): NodeError =>
  refused("node_stream_invalid", "A frame is malformed, or out of order.", "Send with frames.send() alone.");

const tooMuch = (what: string, fix: string): NodeError => refused("node_limit", what, fix);

/** One end of a duplex call. */
export class Frames {
  private readonly maxBytes: number;
  private listener: Listener | undefined;
  private closedBy: { readonly error: unknown } | undefined;
  private sending: Promise<unknown> = Promise.resolve();
  private sent = 0;
  private received = 0;
  private parts: Uint8Array[] = [];
  private partBytes = 0;
  private early: Uint8Array[] = [];
  private outstandingBytes = 0;
  private readonly deliveries = new Set<Promise<void>>();

  constructor(private readonly options: FramesOptions) {
    this.maxBytes = options.maxMessageBytes ?? MAX_MESSAGE_BYTES;
  }

  /** Messages that are sent at once go one after another. */
  async send(message: Uint8Array): Promise<void> {
    if (!(message instanceof Uint8Array))
      throw refused("request_invalid", "A message must be a Uint8Array.", "Encode text with TextEncoder.");
    if (message.length > this.maxBytes) throw this.oversize();
    const copy = new Uint8Array(message);
    const done = this.sending.then(() => this.write(copy));
    this.sending = done.catch(() => {});
    return done;
  }

  /** Resolves once the messages sent so far are written, or have failed. */
  flushed(): Promise<unknown> {
    return this.sending;
  }

  listen(listener: Listener): () => void {
    // A call may have ended before its caller could listen, and what it sent is still due.
    if (this.closedBy && this.early.length === 0) throw this.closedBy.error;
    if (this.listener) throw refused("request_invalid", "The channel has a listener.", "Remove that one first.");
    this.listener = listener;
    for (const message of this.early.splice(0)) this.deliver(message);
    return () => {
      if (this.listener === listener) this.listener = undefined;
    };
  }

  receive(text: string): void {
    // An empty chunk only shows that the call is alive.
    if (this.closedBy || text === "") return;
    const frame = fromJson(text);
    if (!isRecord(frame) || frame.v !== 1) this.fail(malformed());
    else if (frame.kind === "ready") this.options.onReady?.();
    else {
      const fault = this.take(frame);
      if (fault) this.fail(fault);
    }
  }

  /** For a call that has succeeded: waits for the listeners under way, and rejects if a message was cut short. */
  async settled(): Promise<void> {
    if (this.parts.length > 0) this.fail(malformed());
    await Promise.all(this.deliveries);
    if (this.closedBy) throw this.closedBy.error;
  }

  /** Later sends reject with `error`. */
  close(error: unknown): void {
    this.closedBy ??= { error };
    this.parts = [];
  }

  private async write(bytes: Uint8Array): Promise<void> {
    const message = this.sent++;
    for (let index = 0, last = false; !last; index++) {
      if (this.closedBy) throw this.closedBy.error;
      const end = (index + 1) * FRAGMENT_BYTES;
      last = end >= bytes.length;
      const data = Encoding.encodeBase64(bytes.subarray(end - FRAGMENT_BYTES, end));
      await this.options.write(JSON.stringify({ v: 1, kind: "data", message, index, last, data })).catch((error) => {
        this.fail(error);
        throw error;
      });
    }
  }

  private take({ kind, message, index, last, data }: Record<string, unknown>): NodeError | undefined {
    const isNext = kind === "data" && message === this.received && index === this.parts.length;
    const bytes = isNext && typeof data === "string" ? Either.getOrUndefined(Encoding.decodeBase64(data)) : undefined;
    // Empty fragments could otherwise pile up without reaching the limit.
    if (!bytes || (bytes.length === 0 && last !== true)) return malformed();
    this.parts.push(bytes);
    this.partBytes += bytes.length;
    if (this.partBytes > this.maxBytes) return this.oversize();
    if (last !== true) return undefined;
    const whole = new Uint8Array(this.partBytes);
    let at = 0;
    for (const part of this.parts.splice(0)) {
      whole.set(part, at);
      at += part.length;
    }
    this.partBytes = 0;
    this.received++;
    this.deliver(whole);
    return undefined;
  }

  private deliver(message: Uint8Array): void {
    const { listener, early } = this;
    if (!listener) {
      const bytes = early.reduce((sum, { length }) => sum + length, message.length);
      if (early.length < MAX_EARLY.messages && bytes <= MAX_EARLY.bytes) early.push(message);
      else this.fail(tooMuch("Messages have piled up, and nothing listens.", "Call onMessage() at once."));
      return;
    }
    const { length } = message;
    if (this.outstandingBytes + length > (this.options.maxOutstandingBytes ?? this.maxBytes)) {
      this.fail(tooMuch("The listener has fallen too far behind.", "Raise maxOutstandingDeliveryBytes, or send less."));
      return;
    }
    try {
      const result = listener(message);
      if (result === undefined) return;
      this.outstandingBytes += length;
      const delivery: Promise<void> = Promise.resolve(result)
        .catch((error) => this.fail(error))
        .then(() => {
          this.outstandingBytes -= length;
          this.deliveries.delete(delivery);
        });
      this.deliveries.add(delivery);
    } catch (error) {
      this.fail(error);
    }
  }

  private oversize(): NodeError {
    return tooMuch(`A message has more than ${this.maxBytes} bytes.`, "Send it in parts.");
  }

  private fail(error: unknown): void {
    if (this.closedBy) return;
    this.close(error);
    this.options.onFault(error);
  }
}
