import type { FromServerEncoded } from "@effect/rpc/RpcMessage";
import { getIn, textAt } from "../../../domain/data.js";
import type { OperationError } from "../operation-error.js";
import {
  clientClosed,
  clientError,
  type Endpoint,
  type Receiver,
  signInRefused,
  type Transport,
  unreachable,
} from "./transport.js";

/** `fetch` takes a header as Latin-1, so each byte of the secret goes as one letter. */
const asHeader = (secret: string): string => String.fromCharCode(...new TextEncoder().encode(secret));

/** For an answer that did not come from an operation. */
const refusalOf = (url: URL, status: number, body: unknown): OperationError => {
  const message = textAt(body, "error", "message");
  if (message && [401, 403, 429].includes(status)) return signInRefused(message);
  if (message && status < 500) return clientError("request_invalid", "INVALID_REQUEST", message, "Correct the params.");
  return unreachable(url, `gave no answer of its own (HTTP ${status})`);
};

/** One request for each call. Interrupting the call aborts it. */
export const httpTransport = ({ url, secret }: Endpoint, { receive, fail }: Receiver): Transport => {
  const headers = {
    "content-type": "application/json",
    ...(secret && { authorization: `Bearer ${asHeader(secret)}` }),
  };
  const calls = new Map<string, AbortController>();

  const post = async (id: string, body: string): Promise<void> => {
    const call = new AbortController();
    calls.set(id, call);
    try {
      const response = await fetch(url, { method: "POST", headers, body, signal: call.signal });
      const answer: unknown = await response.json().catch(() => undefined);
      const exit = Array.isArray(answer) ? answer[0] : undefined;
      if (getIn(exit, ["requestId"]) === id) receive(exit as FromServerEncoded);
      else fail(id, refusalOf(url, response.status, answer));
    } catch (thrown) {
      // The error's own message may quote the header.
      const cause = (thrown as { cause?: { code?: string } }).cause?.code;
      fail(id, unreachable(url, `cannot be reached${cause ? ` (${cause})` : ""}`));
    } finally {
      calls.delete(id);
    }
  };

  return {
    send: (message, json) => {
      if (message._tag === "Request") void post(message.id, json);
      else if (message._tag === "Interrupt") calls.get(message.requestId)?.abort();
    },
    close: () => {
      for (const [id, call] of calls) {
        fail(id, clientClosed());
        call.abort();
      }
    },
  };
};
