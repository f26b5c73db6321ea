import type { Duplex } from "node:stream";
import * as Either from "effect/Either";
import type { WebSocket } from "ws";
import { opensDeeperThan } from "../../domain/gateway/nesting.js";
import { toJson } from "../../domain/tools/result.js";
import { MAX_BUFFERED_BYTES, MAX_FRAME_DEPTH, MAX_HANDSHAKE_BYTES } from "./limits.js";

/** How long a peer has to answer a close frame, before what is buffered for it is let go. */
const CLOSE_GRACE_MS = 2_000;

/** The most that a frame's header adds. */
const FRAMING_BYTES = 14;

/** A socket of JSON frames, held to the limits of size and of buffered output, whichever protocol it speaks. */
export class Connection {
  /** Gets `undefined` for a frame that is not JSON. */
  onFrame: (frame: unknown) => void = () => {};
  onTick: () => void = () => {};
  readonly closed: Promise<void>;
  private readonly endListeners: Array<() => void> = [];
  private isTrusted = false;
  private awaitsPong = false;
  private hasEnded = false;

  constructor(
    private readonly socket: WebSocket,
    raw: Duplex,
    private readonly onTrusted: () => void,
  ) {
    this.closed = new Promise((resolve) => socket.on("close", () => resolve(this.end())));
    // The library has begun to close the socket, with the code that fits.
    socket.on("error", () => this.end());
    socket.on("ping", () => this.keepsUp());
    socket.on("pong", () => {
      this.awaitsPong = false;
    });
    socket.on("message", (data: Buffer) => {
      if (!this.isTrusted && data.length > MAX_HANDSHAKE_BYTES) this.close(1009, "too large before sign-in");
      else if (opensDeeperThan(data, MAX_FRAME_DEPTH)) this.close(1009, `nests deeper than ${MAX_FRAME_DEPTH} levels`);
      if (!this.hasEnded) this.onFrame(Either.getOrUndefined(Either.try(() => JSON.parse(data.toString()))));
    });
    // The library has one size limit for a socket's whole life, so the lower one is kept by counting bytes as they come.
    let received = 0;
    raw.on("data", ({ length }: Buffer) => {
      received += length;
      if (this.isTrusted || received <= MAX_HANDSHAKE_BYTES + FRAMING_BYTES) return;
      this.close(1009, "too large before sign-in");
      socket.pause();
      raw.end();
    });
  }

  /** The client has signed in. */
  trust(): void {
    this.isTrusted = true;
    this.onTrusted();
  }

  /** Calls `listener` once nothing more will be sent or received, which may be before the socket has closed. */
  onEnd(listener: () => void): void {
    this.endListeners.push(listener);
  }

  /** `done` is called once the frame is written, or cannot be. */
  send(frame: object, done?: () => void): void {
    if (!this.hasEnded && this.keepsUp()) this.socket.send(toJson(frame), done && (() => done()));
    else done?.();
  }

  /** A peer that has vanished would otherwise keep its place for good. */
  tick(): void {
    if (!this.isTrusted || this.hasEnded) return;
    if (this.awaitsPong) {
      this.close(1001, "no answer to a ping");
      return;
    }
    this.awaitsPong = true;
    this.socket.ping();
    this.onTick();
  }

  /** A close frame has room for 123 bytes of reason. */
  close(code: number, reason: string): void {
    if (this.hasEnded) return;
    this.socket.close(code, reason.replace(/[^ -~]/g, "?").slice(0, 123));
    this.end();
  }

  private keepsUp(): boolean {
    const isBehind = this.socket.bufferedAmount > (this.isTrusted ? MAX_BUFFERED_BYTES : MAX_HANDSHAKE_BYTES);
    if (isBehind) this.close(1008, "slow consumer");
    return !isBehind;
  }

  private end(): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const timer = setTimeout(() => this.socket.terminate(), CLOSE_GRACE_MS);
    void this.closed.then(() => clearTimeout(timer));
    for (const listener of this.endListeners) listener();
  }
}
