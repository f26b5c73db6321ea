import type { FromServerEncoded } from "@effect/rpc/RpcMessage";
import * as Either from "effect/Either";
import { isRecord } from "../../../domain/data.js";
import { subprotocolsFor } from "../credentials.js";
import type { OperationError } from "../operation-error.js";
import { clientClosed, type Endpoint, type Receiver, signInRefused, type Transport, unreachable } from "./transport.js";

/** A browser is not told of a connection that has died quietly. One that is silent for two such spans is given up. */
export const PING_MS = 15_000;

/** Node 20 has no WebSocket of its own. A bundler for browsers replaces `ws` with a stub that is never called. */
export const findWebSocket = async (): Promise<typeof WebSocket> =>
  globalThis.WebSocket ?? ((await import("ws")).default as unknown as typeof WebSocket);

/** One socket, from its opening to its loss, which fails the calls that it carries. */
const open = (
  Socket: typeof WebSocket,
  { url, secret }: Endpoint,
  receiver: Receiver,
  onEnd: () => void,
): Transport => {
  const socket = new Socket(url.href, subprotocolsFor(secret));
  const calls = new Set<string>();
  let unsent: string[] | undefined = [];
  let silences = 0;

  const write = (json: string): void => void (unsent ? unsent.push(json) : socket.send(json));
  const pinger = setInterval(() => {
    if (++silences > 2) end(unreachable(url, "does not answer"));
    else write('{"_tag":"Ping"}');
  }, PING_MS);
  const end = (why: OperationError): void => {
    clearInterval(pinger);
    socket.onclose = socket.onmessage = null;
    socket.onerror = () => {};
    socket.close(1000);
    onEnd();
    for (const id of calls) receiver.fail(id, why);
  };

  socket.onopen = () => {
    for (const json of unsent ?? []) socket.send(json);
    unsent = undefined;
  };
  socket.onmessage = ({ data }) => {
    silences = 0;
    const parsed: unknown = Either.getOrUndefined(Either.try(() => JSON.parse(String(data))));
    const message = parsed as FromServerEncoded;
    if (!isRecord(parsed) || !message._tag) end(unreachable(url, "speaks another protocol"));
    else {
      if (message._tag === "Exit") calls.delete(message.requestId);
      receiver.receive(message);
    }
  };
  // Once a socket is open, its `close` event follows, and tells more.
  socket.onerror = () => unsent && end(unreachable(url, "cannot be reached, or refused the socket"));
  socket.onclose = ({ code, reason }) =>
    end(
      reason.startsWith("unauthorized")
        ? signInRefused(reason)
        : unreachable(url, `closed the connection (${`${code} ${reason}`.trim()})`),
    );

  return {
    send: (message, json) => {
      if (message._tag === "Request") calls.add(message.id);
      if (message._tag === "Interrupt") calls.delete(message.requestId);
      write(json);
    },
    close: () => end(clientClosed()),
  };
};

/** A call opens the socket if there is none. No call is ever sent twice, since it may have run. */
export const socketTransport = (Socket: typeof WebSocket, endpoint: Endpoint, receiver: Receiver): Transport => {
  let current: Transport | undefined;
  const forget = (): void => {
    current = undefined;
  };
  return {
    send: (message, json) => {
      if (message._tag === "Request") current ??= open(Socket, endpoint, receiver, forget);
      current?.send(message, json);
    },
    close: () => current?.close(),
  };
};
