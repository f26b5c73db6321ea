/** Ending a connection whose request is refused half-read, and keeping later requests off it. */
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";

/** How long a refused client has to read its answer. To close at once, with input unread, could reset it away. */
const LINGER_MS = 1000;

/** By connection: the end of its last request, and of its refusal. */
const turns = new WeakMap<Socket, Promise<unknown>>();
const refusals = new WeakMap<Socket, Promise<void>>();

const closeOf = (stream: Socket | ServerResponse): Promise<void> =>
  new Promise((resolve) => (stream.closed ? resolve() : stream.once("close", () => resolve())));

/** Settles when the connection has closed, if it is being refused. */
export const refusalOf = (request: IncomingMessage): Promise<void> | undefined => refusals.get(request.socket);

/** Answers, reads no more, and closes the connection. A response that has begun is cut off instead. */
export const sendHttpRequestRejection = (
  request: IncomingMessage,
  response: ServerResponse,
  statusCode: number,
  body: string,
  contentType?: string,
): Promise<void> => {
  const { socket } = request;
  const earlier = refusals.get(socket);
  if (earlier) return earlier;
  request.pause();
  const linger = setTimeout(() => socket.destroy(), LINGER_MS);
  const closed = closeOf(socket).then(() => clearTimeout(linger));
  refusals.set(socket, closed);
  if (response.headersSent) socket.destroy();
  else {
    if (contentType) response.setHeader("content-type", contentType);
    response.writeHead(statusCode, { connection: "close", "content-length": Buffer.byteLength(body) }).flushHeaders();
    // After `response.end`, Node would destroy the socket as soon as the answer is written.
    response.write(body, () => socket.end());
  }
  return closed;
};

/** Runs a connection's requests one at a time, each until its response ends. None runs once the connection closes. */
export const runHttpConnectionRequest = (
  request: IncomingMessage,
  run: () => Promise<void>,
  response?: ServerResponse | "upgrade",
): Promise<void> => {
  const { socket } = request;
  const attempt = async (): Promise<void> => {
    if (socket.writable && !refusals.has(socket)) await run();
  };
  const answered = typeof response === "object" ? closeOf(response) : undefined;
  const ran = turns.get(socket)?.then(attempt) ?? attempt();
  turns.set(
    socket,
    Promise.allSettled([ran, answered]).then(() => {}),
  );
  return ran;
};
