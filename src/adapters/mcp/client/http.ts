import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { createSecureContext } from "node:tls";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { RemoteEndpoint, RemoteWire } from "../../../domain/mcp/server.js";
import { Failure, type LinkEvents, MAX_MESSAGE_BYTES, tooLarge } from "./link.js";
import { basicCredentials } from "./quoting.js";

const MAX_REDIRECTS = 5;
const MAX_ANSWERS_AT_ONCE = 16;

/** An idle socket is closed before the five seconds after which many servers close it, perhaps under a request. */
const IDLE_SOCKET_MS = 4_000;

const END_OF_EVENT = /\n\r?\n|\r\r/;

/** Only an error's code is shown. Its message may hold the address. */
const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "an unknown error";

const refusal = (status: number): Failure => {
  if (status === 401 || status === 403)
    return new Failure("mcp_unauthorized", `refused the credentials (HTTP ${status})`, status);
  const redirect = status < 400 ? ", a redirect that is not followed: use the address that it leads to" : "";
  return new Failure("mcp_request_failed", `answered HTTP ${status}${redirect}`, status);
};

/** Where an answer sends the same request. The other redirects would turn a POST into a GET. */
const redirectOf = ({ statusCode = 0, headers }: http.IncomingMessage, method: string, from: URL): URL | undefined =>
  (method === "GET" ? [301, 302, 303, 307, 308] : [307, 308]).includes(statusCode) &&
  headers.location &&
  URL.canParse(headers.location, from.href)
    ? new URL(headers.location, from)
    : undefined;

const tlsOptions = ({ sslVerify, clientCert, clientKey }: RemoteWire): https.AgentOptions => {
  try {
    const [cert, key] = [clientCert, clientKey].map((file) => file && readFileSync(file));
    return {
      rejectUnauthorized: sslVerify,
      ...((cert || key) && { secureContext: createSecureContext({ cert, key }) }),
    };
  } catch (error) {
    throw new Failure("mcp_connect_failed", `has a clientCert or clientKey that cannot be used (${codeOf(error)})`);
  }
};

export interface Exchange {
  /** Fails with a `Failure`, for any status but 2xx too. */
  readonly response: Promise<Response>;
  /** Hangs up. Nothing more is heard of the exchange. */
  readonly drop: () => void;
}

/** One connection's HTTP: its own sockets, one origin, and answers of bounded size. */
export interface HttpChannel {
  /** Without the user and password, which travel as a header. */
  readonly url: URL;
  /** `onStreamEnd` hears that an event stream is over, cleanly or not, once its events have been handled. */
  readonly send: (url: string | URL, init: RequestInit | undefined, onStreamEnd?: () => void) => Exchange;
  readonly dropAll: () => void;
  readonly close: () => void;
}

/** Node's `fetch` cannot do this: it takes no TLS options, keeps its sockets, and gives up on a quiet stream. */
export const httpChannel = (endpoint: RemoteEndpoint, userAgent: string, { lose }: LinkEvents): HttpChannel => {
  const url = URL.canParse(endpoint.url) ? new URL(endpoint.url) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:")
    throw new Failure("mcp_connect_failed", "has an address that is no http or https URL");
  const basic = basicCredentials(url);
  url.username = url.password = "";
  // Node takes the last of the names that differ only in case.
  const ownHeaders = {
    "user-agent": userAgent,
    ...(basic && { authorization: `Basic ${basic}` }),
    ...Object.fromEntries(Object.entries(endpoint.headers).map(([name, value]) => [name, value.trim()])),
  };
  const pooling = { keepAlive: true, timeout: IDLE_SOCKET_MS };
  const secure = url.protocol === "https:";
  const agent = secure ? new https.Agent({ ...pooling, ...tlsOptions(endpoint) }) : new http.Agent(pooling);
  const open = new Set<() => void>();

  const send: HttpChannel["send"] = (first, init, onStreamEnd) => {
    const method = init?.method ?? "GET";
    const headers = { ...ownHeaders, ...Object.fromEntries(init?.headers as Headers) };
    let request: http.ClientRequest | undefined;
    const drop = (): void => {
      if (open.delete(drop)) request?.destroy();
    };
    open.add(drop);

    const streamOf = (answer: http.IncomingMessage): ReadableStream<Uint8Array> => {
      let [size, before] = [0, ""];
      return new ReadableStream({
        start: (stream) => {
          answer.on("data", (chunk: Buffer) => {
            const text = before + chunk.toString("latin1");
            before = text.slice(-2);
            size += chunk.length;
            if (size > MAX_MESSAGE_BYTES) lose(tooLarge());
            else if (open.has(drop)) stream.enqueue(chunk);
            if (END_OF_EVENT.test(text)) size = 0;
          });
          // The stream is never closed: at its end the SDK would connect again by itself.
          answer.on("close", () => open.delete(drop) && onStreamEnd && setImmediate(onStreamEnd));
        },
        cancel: drop,
      });
    };

    const response = new Promise<Response>((resolve, reject) => {
      const fail = (why: Failure): void => {
        if (open.has(drop)) reject(why);
        drop();
      };
      const broke = (error: unknown): void =>
        fail(new Failure("mcp_connection_lost", `could not be reached (${codeOf(error)})`));

      const accept = (answer: http.IncomingMessage): void => {
        const { "content-type": type = "", "mcp-session-id": session } = answer.headers;
        const head = {
          status: answer.statusCode,
          headers: { "content-type": type, ...(session && { "mcp-session-id": String(session) }) },
        };
        if (head.status === 200 && /^text\/event-stream/i.test(type)) {
          resolve(new Response(streamOf(answer), head));
          return;
        }
        const chunks: Buffer[] = [];
        let size = 0;
        answer.on("error", broke).on("data", (chunk: Buffer) => {
          size += chunk.length;
          if (size > MAX_MESSAGE_BYTES) fail(tooLarge());
          else chunks.push(chunk);
        });
        answer.on("end", () => {
          open.delete(drop);
          resolve(new Response(size > 0 && head.status === 200 ? Buffer.concat(chunks) : null, head));
        });
      };

      const go = (target: URL, redirects: number): void => {
        const onAnswer = (answer: http.IncomingMessage): void => {
          const { statusCode: status = 0 } = answer;
          const next = redirects < MAX_REDIRECTS ? redirectOf(answer, method, target) : undefined;
          if (status >= 200 && status < 300) accept(answer);
          else if (next?.origin !== url.origin) fail(refusal(status));
          else {
            answer.destroy();
            go(next, redirects + 1);
          }
        };
        try {
          const sent = (secure ? https : http).request(target, { method, headers, agent }, onAnswer);
          request = sent;
          sent.on("error", (error) => request === sent && broke(error)).end(init?.body ?? undefined);
        } catch (error) {
          fail(new Failure("mcp_connect_failed", `has a header that HTTP does not allow (${codeOf(error)})`));
        }
      };
      go(new URL(first), 0);
    });
    return { response, drop };
  };

  const dropAll = (): void => {
    for (const drop of open) drop();
  };
  return {
    url,
    send,
    dropAll,
    close: () => {
      dropAll();
      agent.destroy();
    },
  };
};

/**
 * What a failed exchange means for the whole connection, if anything. The protocol has 404 for a session that is over,
 * and many servers say 400.
 */
export const lossOf = (why: Failure, inSession: boolean): Failure | undefined => {
  if (why.code === "mcp_unauthorized" || why.code === "mcp_connection_lost") return why;
  return inSession && (why.status === 404 || why.status === 400)
    ? new Failure("mcp_connection_lost", `has ended the session (HTTP ${why.status})`)
    : undefined;
};

/** Sends answers to a server's own requests, such as pings. Each takes a socket, so a flood of them goes unanswered. */
export const answering = (send: Transport["send"], { mayAct }: LinkEvents): Transport["send"] => {
  let underWay = 0;
  return async (answer) => {
    if (underWay >= MAX_ANSWERS_AT_ONCE || !mayAct()) return;
    underWay++;
    await send(answer).finally(() => underWay--);
  };
};
