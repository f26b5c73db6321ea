import type { ServerResponse } from "node:http";

/** The first answer stands: a closing gateway may have given one for a call that ends later. */
const send = (response: ServerResponse, status: number, type: string, body: string): void => {
  if (response.headersSent || response.destroyed) return;
  response
    .writeHead(status, {
      "content-type": `${type}; charset=utf-8`,
      "content-length": Buffer.byteLength(body),
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    })
    .end(body);
};

export const sendJson = (response: ServerResponse, status: number, json: string): void =>
  send(response, status, "application/json", json);

export const sendText = (response: ServerResponse, status: number, text: string): void =>
  send(response, status, "text/plain", text);

/** For a request that never got as far as a tool. It has no `ok`, as on OpenClaw. */
export const sendRefusal = (response: ServerResponse, status: number, type: string, message: string): void =>
  sendJson(response, status, JSON.stringify({ error: { message, type } }));
