import type { IncomingMessage, ServerResponse } from "node:http";
import { refusal, send } from "./replies.js";

export const MAX_BODY_BYTES = 2 * 1024 * 1024;

const utf8 = new TextDecoder();

/** Calls `use` with the request's JSON, or answers with the reason why there is none. An empty body is `{}`. */
export const withJsonBody = (
  request: IncomingMessage,
  response: ServerResponse,
  use: (body: unknown) => void,
  maxBytes = MAX_BODY_BYTES,
): void => {
  const chunks: Buffer[] = [];
  let size = 0;
  const tooLarge = (): void => {
    // The rest is read and dropped: a client that is cut off while it sends never sees the answer.
    request.removeAllListeners("data").removeAllListeners("end").resume();
    send(response, refusal(413, "invalid_request_error", `The body is over the limit of ${maxBytes} bytes.`));
  };
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > maxBytes) tooLarge();
    else chunks.push(chunk);
  });
  request.on("end", () => {
    let body: unknown;
    try {
      body = JSON.parse(utf8.decode(Buffer.concat(chunks)).trim() || "{}");
    } catch (error) {
      // The parser's own message quotes the body.
      const position = / at position \d+/.exec((error as Error).message)?.[0] ?? "";
      send(response, refusal(400, "invalid_request_error", `The body is not valid JSON${position}.`));
      return;
    }
    use(body);
  });
  if (Number(request.headers["content-length"]) > maxBytes) tooLarge();
};
