/** Serves a request that reached another replica. It goes through Node's own server, over a connection in memory. */
import { once } from "node:events";
import { createServer, type IncomingMessage, request as open, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Duplex, PassThrough } from "node:stream";
import { GatewayRequest, GatewayResponse } from "./messages.js";
import type { Ending } from "./plugin-routes.js";
import { sendInstead } from "./replies.js";

/** Headers are as in `rawHeaders`, and bodies are base64. */
export interface PackedResponse {
  readonly status: number;
  readonly headers: ReadonlyArray<string>;
  readonly body: string;
}

export interface PackedRequest extends Omit<PackedResponse, "status"> {
  readonly method: string;
  readonly url: string;
  /** Sign-in, lockouts and the plugin's own limits judge the caller, and not the replica between. */
  readonly remoteAddress?: string;
}

const MAX_ANSWER_BYTES = 8 * 1024 * 1024;

const BAD_GATEWAY: PackedResponse = { status: 502, headers: [], body: "" };

const PER_HOP = /^(connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect)$/i;

export const endToEnd = (raw: ReadonlyArray<string>): Array<[name: string, value: string]> =>
  raw.flatMap((name, at) => (at % 2 === 0 && !PER_HOP.test(name) ? [[name, raw[at + 1] ?? ""]] : []));

/** Two ends of a connection, with those members of a socket that handlers call. */
const connection = (remoteAddress?: string): readonly [near: Socket, far: Socket] => {
  const [up, down] = [new PassThrough(), new PassThrough()];
  const end = (readable: PassThrough, writable: PassThrough): Socket => {
    const stream = Duplex.from({ readable, writable }).on("error", () => {});
    const same = (): Duplex => stream;
    return Object.assign(stream, { remoteAddress, setTimeout: same, setNoDelay: same, setKeepAlive: same }) as never;
  };
  return [end(down, up), end(up, down)];
};

/** It gives false if no handler takes the request, and 502 for an answer that is cut off, too long or too late. */
export const replay = async (
  { method, url: path, headers: raw, body, remoteAddress }: PackedRequest,
  signal: AbortSignal,
  serve: (request: IncomingMessage, response: ServerResponse) => Promise<Ending>,
): Promise<PackedResponse | false> => {
  let isUnclaimed = false;
  const [near, far] = connection(remoteAddress);
  const options = { IncomingMessage: GatewayRequest, ServerResponse: GatewayResponse, requireHostHeader: false };
  const server = createServer(options, async (request, response) => {
    const ending = await serve(request, response).catch(() => void response.destroy());
    isUnclaimed = ending === "unclaimed";
    if (isUnclaimed) response.end();
    else if (typeof ending === "object") sendInstead(response, ending);
  });
  try {
    server.emit("connection", far);
    const bytes = Buffer.from(body, "base64");
    const headers = endToEnd(raw);
    const hasLength = headers.some(([name]) => name.toLowerCase() === "content-length");
    if (!hasLength && bytes.length > 0) headers.push(["content-length", String(bytes.length)]);
    const call = open({ method, path, headers: headers.flat(), signal, createConnection: () => near });
    const [answer] = (await once(call.on("error", () => {}).end(bytes), "response")) as [IncomingMessage];
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of answer as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_ANSWER_BYTES) return BAD_GATEWAY;
      chunks.push(chunk);
    }
    const { statusCode: status = 502, rawHeaders } = answer;
    return !isUnclaimed && { status, headers: rawHeaders, body: Buffer.concat(chunks).toString("base64") };
  } catch {
    return BAD_GATEWAY;
  } finally {
    near.destroy();
    far.destroy();
  }
};
