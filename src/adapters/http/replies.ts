import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { HostUnavailable } from "../../domain/errors.js";
import { type SignIn, UNATTRIBUTED } from "./endpoints.js";

/** One of the host's own answers. */
export interface Reply {
  readonly status: number;
  readonly type: "application/json" | "text/plain";
  readonly body: string;
  readonly headers?: Readonly<Record<string, string | number>>;
}

export const jsonReply = (status: number, value: unknown, headers?: Reply["headers"]): Reply => ({
  status,
  type: "application/json",
  body: JSON.stringify(value),
  headers,
});

export const statusReply = (status: number, headers?: Reply["headers"]): Reply => ({
  status,
  type: "text/plain",
  body: STATUS_CODES[status] ?? "",
  headers,
});

/** For a request that never got as far as a tool or a plugin. It has no `ok`, as on OpenClaw. */
export const refusal = (status: number, type: string, message: string, headers?: Reply["headers"]): Reply =>
  jsonReply(status, { error: { message, type } }, headers);

export const signInRefusal = (signIn: Exclude<SignIn, { ok: true }>): Reply => {
  if (signIn.reason === "unattributed") return refusal(403, "proxy_attribution_required", UNATTRIBUTED);
  if (signIn.reason !== "limited")
    return refusal(401, "unauthorized", "Unauthorized", { "www-authenticate": "Bearer" });
  const seconds = Math.ceil(signIn.retryAfterMs / 1000);
  return refusal(429, "rate_limited", `Too many failed sign-ins. Try again in ${seconds} s.`, {
    "retry-after": seconds,
  });
};

export const RETRY_SOON = { "retry-after": 1 } as const;

/** OpenClaw's clients know one code for a gateway that takes no work. */
export const unavailableCode = ({ code }: HostUnavailable): string =>
  code === "plugin_unloaded" ? code : "gateway_unavailable";

export const unavailable = (why: HostUnavailable): Reply =>
  jsonReply(
    503,
    { error: { message: why.message, type: "service_unavailable", code: unavailableCode(why) } },
    RETRY_SOON,
  );

const headersOf = ({ type, body, headers }: Reply): Record<string, string | number> => ({
  "content-type": `${type}; charset=utf-8`,
  "content-length": Buffer.byteLength(body),
  "cache-control": "no-store",
  ...headers,
});

/** The first answer stands: a closing gateway may have given one for a call that ends later. */
export const send = (response: ServerResponse, reply: Reply): void => {
  if (response.headersSent || response.destroyed) return;
  response.writeHead(reply.status, STATUS_CODES[reply.status], headersOf(reply)).end(reply.body);
};

/** In place of an answer that a plugin has failed to give. One that has begun is cut off, so that it does not look whole. */
export const sendInstead = (response: ServerResponse, reply: Reply): void => {
  if (response.writableEnded) return;
  if (response.headersSent) return void response.destroy();
  for (const name of response.getHeaderNames()) {
    if (/^(content|transfer)-/.test(name)) response.removeHeader(name);
  }
  send(response, reply);
};

export const refuseUpgrade = (socket: Duplex, reply: Reply): void => {
  const headers = Object.entries({ ...headersOf(reply), connection: "close" }).map((header) => header.join(": "));
  const lines = [`HTTP/1.1 ${reply.status} ${STATUS_CODES[reply.status]}`, ...headers, "", reply.body];
  socket.end(lines.join("\r\n"), () => socket.destroy());
};
