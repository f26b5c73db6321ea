import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { eventStream, type Said, wires } from "./model-wires.js";

interface Spoken extends Said {
  /** The stream stays open after its content, until this settles. */
  hold?: Promise<unknown>;
  /** In place of the stream's proper end: these events, or a lost connection. */
  end?: unknown[] | "reset";
  /** Answer with one JSON document, though a stream was asked for. */
  whole?: boolean;
}

type Raw = { status: number; body?: unknown; headers?: Record<string, string> };
export type Answer = string | Spoken | Raw;
export type Script = (Answer | Promise<Answer>)[] | ((request: any, index: number) => Answer | Promise<Answer>);

interface Options {
  api?: keyof typeof wires;
  contextWindow?: number;
  /** More keys for the provider's config, and for the model's. */
  provider?: object;
  model?: object;
}

const sendRaw = (response: ServerResponse, { status, headers, body = { error: { message: "Scripted." } } }: Raw) =>
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end(typeof body === "string" ? body : JSON.stringify(body));

/** A model on a loopback port, which `config` selects as `mock/m1`, with retries off. It closes when the test ends. */
export const scriptedModel = async (script: Script, { api = "openai-completions", ...options }: Options = {}) => {
  const requests: any[] = [];
  const heads: { url: string; headers: IncomingHttpHeaders; closed: Promise<unknown> }[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  let calls = 0;

  const speak = async (response: ServerResponse, { hold, end, whole, ...said }: Spoken) => {
    const toolCalls = said.toolCalls?.map((call) => ({ id: `call_${++calls}`, ...call }));
    const wire = wires[api]({ ...said, toolCalls });
    if (whole) return sendRaw(response, { status: 200, body: wire.whole });
    response.writeHead(200, { "content-type": api === "ollama" ? "application/x-ndjson" : "text/event-stream" });
    if (end === "reset") return response.write(eventStream(wire.body, api), () => response.socket?.end());
    response.write(eventStream(wire.body, api));
    if (hold) await hold;
    return response.end(eventStream(end ?? wire.end, api));
  };

  const server = createServer(async (request, response) => {
    try {
      const closed = new Promise((resolve) => response.once("close", resolve));
      const index = requests.push(await json(request)) - 1;
      heads.push({ url: request.url ?? "", headers: request.headers, closed });
      arrivals.emit("request");
      const answer = await (Array.isArray(script) ? script[index] : script(requests[index], index));
      if (answer === undefined) throw new Error(`The script has no answer for request ${index + 1}.`);
      if (typeof answer === "string") await speak(response, { text: answer });
      else await ("status" in answer ? sendRaw(response, answer) : speak(response, answer));
    } catch (error) {
      if (response.headersSent) response.destroy();
      else sendRaw(response, { status: 400, body: { error: { message: String(error) } } });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const { contextWindow = 200_000 } = options;
  const model = { id: "m1", input: ["text", "image"], contextWindow, ...options.model };
  const provider = { baseUrl, api, maxRetries: 0, models: [model], ...options.provider };
  return {
    baseUrl,
    provider,
    config: { models: { providers: { mock: provider } }, agents: { defaults: { model: "mock/m1" } } },
    /** The bodies, parsed. */
    requests,
    /** Each request's URL and headers, and a promise of its end. */
    heads,
    /** The body of the nth request, from 1, once it has come. */
    request: async (nth: number) => {
      while (requests.length < nth) await once(arrivals, "request");
      return requests[nth - 1];
    },
  };
};
