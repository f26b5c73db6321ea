import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Client } from "../../domain/gateway/methods.js";
import { toJson } from "../../domain/tools/result.js";
import type { Connection } from "../gateway/connection.js";
import type { Gatekeeper } from "../http/endpoints.js";
import { bearerOf } from "../http/gatekeeper.js";
import { withJsonBody } from "../http/json-body.js";
import { refusal, send } from "../http/replies.js";
import { secretIn } from "./credentials.js";
import type { Attach } from "./server.js";

const NOT_A_MESSAGE = 'Expected a message of @effect/rpc: {"_tag":"Request","id":"1","tag":"health","payload":{}}';

const NOT_SIGNED_IN = {
  missing: "no token or password was given",
  mismatch: "the token or password is not the gateway's",
  limited: "too many failed sign-ins",
  unattributed: "the proxy is not in gateway.trustedProxies, or names no client but a loopback or listed address",
} as const;

/** Whoever has the secret is the admin, and may ask for less with `?scopes=a,b`. */
const clientOf = (request: IncomingMessage, gatekeeper: Gatekeeper): Client => {
  const asked = new URLSearchParams(request.url?.split("?")[1]).get("scopes");
  const scopes = asked === null ? ["operator.admin"] : asked.split(",").filter(Boolean);
  return {
    connId: randomUUID(),
    clientIp: gatekeeper.peerOf(request).ip,
    isLocal: gatekeeper.peerOf(request).local,
    connect: { role: "operator", scopes, client: { id: "gateway-client", mode: "backend" } },
  };
};

/** One call for each request. The answer has the form that the client's serialization, JSON or NDJSON, expects. */
export const serveRpcRequest = (
  attach: Attach,
  gatekeeper: Gatekeeper,
  request: IncomingMessage,
  response: ServerResponse,
): void =>
  withJsonBody(request, response, (body) => {
    const byLine = request.headers["content-type"]?.includes("ndjson");
    const link = attach({
      client: clientOf(request, gatekeeper),
      streams: false,
      send: (message) =>
        send(response, {
          status: 200,
          type: "application/json",
          body: byLine ? `${toJson(message)}\n` : toJson([message]),
        }),
    });
    response.on("close", link.close);
    const isRequest = (body as { _tag?: unknown } | null)?._tag === "Request";
    if (!isRequest || !link.receive(body)) send(response, refusal(400, "invalid_request_error", NOT_A_MESSAGE));
  });

/** A refused sign-in is told by a close frame, since a browser is not shown the status of a refused upgrade. */
export const serveRpcSocket = (
  attach: Attach,
  gatekeeper: Gatekeeper,
  request: IncomingMessage,
  connection: Connection,
): void => {
  const signIn = gatekeeper.signIn(request, secretIn(request.headers["sec-websocket-protocol"]) ?? bearerOf(request));
  if (!signIn.ok) {
    connection.close(1008, `unauthorized: ${NOT_SIGNED_IN[signIn.reason]}`);
    return;
  }
  connection.trust();
  const link = attach({
    client: clientOf(request, gatekeeper),
    streams: true,
    send: (frame) => connection.send(frame),
  });
  connection.onEnd(link.close);
  connection.onFrame = (frame) => {
    if (!link.receive(frame)) connection.close(1007, "not a message of @effect/rpc, or its id is in use");
  };
};
