/** Node's request and response, as the gateway's server makes them. */
import { IncomingMessage, type Server, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

export const MAX_UNREAD_BYTES = 50 * 1024 * 1024;

/** Java's clients and `curl --http2` offer HTTP/2 or TLS with ordinary requests, and expect that to be passed over. */
const MERE_OFFER = /^(?:h2c?|TLS)\b/i;

/** How Bun, and Node from 22.21 on, ask whether a request is an upgrade. */
export function shouldUpgradeCallback(this: Server, { headers }: IncomingMessage): boolean {
  return this.listenerCount("upgrade") > 0 && !MERE_OFFER.test(headers.upgrade ?? "");
}

/** Node treats a request as an upgrade if this member says so, and before 22.21 has no other way to choose. */
export class GatewayRequest extends IncomingMessage {
  declare private asksUpgrade: boolean;

  get upgrade(): boolean {
    return this.asksUpgrade && !MERE_OFFER.test(this.headers.upgrade ?? "");
  }

  set upgrade(asks: boolean) {
    this.asksUpgrade = asks;
  }
}

/** A handler that streams without waiting for `drain` would otherwise fill memory for a client that reads slowly. */
export class GatewayResponse<R extends IncomingMessage> extends ServerResponse<R> {
  override write(...args: [chunk: unknown, ...rest: never[]]): boolean {
    if (this.writableLength > MAX_UNREAD_BYTES) this.destroy();
    return super.write(...args);
  }
}

/** The same limit, for an upgraded socket. It gives the way to lift it. */
export const limitUnread = (socket: Duplex): (() => void) => {
  const { write } = socket;
  socket.write = (...args: unknown[]): boolean => {
    if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
    return Reflect.apply(write, socket, args);
  };
  return () => {
    socket.write = write;
  };
};

const finite = new WeakSet<ServerResponse>();

/** For an event stream that does end, and would look whole if a closing gateway ended it early. */
export const markFinite = (response: ServerResponse): void => void finite.add(response);

/** Such a response has no end to wait for. */
export const isEventStream = (response: ServerResponse): boolean =>
  response.headersSent &&
  !finite.has(response) &&
  String(response.getHeader("content-type")).startsWith("text/event-stream");
