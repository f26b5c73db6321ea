import { type ClientRequest, request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import * as Effect from "effect/Effect";
import { copyData, fromJson, getIn } from "../../domain/data.js";
import { type ApiCall, CallFailure, type RawAnswer } from "../../domain/models/call.js";
import { messageOf } from "../../domain/text.js";
import type { ModelApi } from "../../services/ports/model-apis.js";
import type { Endpoint } from "./dialect.js";

/** The longest answers take a third of this, at one event for each token. */
const LONGEST_ANSWER = 128 * 1024 * 1024;
const LONGEST_ERROR = 64 * 1024;

const joined = async (chunks: AsyncIterable<Buffer>, enough = Number.POSITIVE_INFINITY): Promise<string> => {
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    kept.push(chunk);
    size += chunk.length;
    if (size >= enough) break;
  }
  return Buffer.concat(kept).toString();
};

/** `Response` would take the chunks as they are, but on Node 20 it then throws outside any promise when it is cancelled. */
const streamOf = (chunks: AsyncIterator<Buffer>): ReadableStream<Uint8Array> =>
  new ReadableStream({
    pull: async (controller) => {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });

interface Answer {
  readonly opening: string | undefined;
  readonly headers: IncomingHttpHeaders;
  readonly chunks: AsyncGenerator<Buffer>;
}

const exchanges = new WeakMap<AbortSignal, Exchange>();

/** What an SDK is made with, once. It so holds no address and no key, and looks for neither in `process.env`. */
export const SDK_SETTINGS = {
  baseURL: "http://model.invalid",
  apiKey: "none",
  fetch: async (_url: unknown, init?: RequestInit): Promise<Response> => {
    const exchange = init?.signal && exchanges.get(init.signal);
    if (!exchange) throw new Error("The SDK made a request that belongs to no call.");
    return exchange.fetch(init);
  },
};

/**
 * The HTTP of one call, which an SDK is offered as its `fetch`. It is plain `node:http`, since `fetch` gives up after five
 * minutes whatever the config says, and follows redirects with the key in hand.
 */
export class Exchange {
  /** What went wrong below the SDK, which would wrap it or lose it. */
  failure: CallFailure | undefined;
  /** The answer of a server that did not stream it. The next `fetch` gives it, and sends nothing. */
  whole: string | undefined;
  request: ClientRequest | undefined;
  isAbandoned = false;
  /** Given to the SDK as the call's signal, it leads the SDK's `fetch` back here. */
  readonly token: AbortSignal = new AbortController().signal;

  constructor(
    private readonly call: ApiCall,
    private readonly endpoint: Endpoint,
  ) {
    exchanges.set(this.token, this);
  }

  async fetch(init: RequestInit): Promise<Response> {
    if (this.whole !== undefined) return new Response(this.whole);
    const { opening, headers, chunks } = await this.post(init.headers as Record<string, string>, String(init.body));
    if (opening === "{" || (opening === undefined && headers["content-type"]?.includes("json"))) {
      const detail = await joined(chunks);
      if (getIn(fromJson(detail), ["error"])) throw this.fail({ kind: "reported", headers, detail });
      this.whole = detail;
      throw new Error("The answer is not a stream.");
    }
    return new Response(streamOf(chunks));
  }

  /** Sends the request, and gives its answer, unless that is a refusal or a web page. `opening` is its first character. */
  async post(usualHeaders: Record<string, string>, usualBody: string): Promise<Answer> {
    const response = await this.send(usualHeaders, await this.bodyOf(usualBody));
    const { statusCode: status = 0, headers } = response;
    const chunks = this.chunksOf(response);
    await this.tell(response);
    if (status >= 300) {
      const detail = status < 400 ? "it redirects, so its baseUrl is out of date" : await joined(chunks, LONGEST_ERROR);
      response.destroy();
      throw this.fail({ kind: "reported", status, headers, detail });
    }
    // Servers are careless with the content type, so the body speaks for itself.
    const first = (await chunks.next()).value ?? Buffer.alloc(0);
    const opening = first.toString("utf8", 0, 64).trimStart()[0];
    if (opening === "<") {
      response.destroy();
      throw this.fail({ kind: "broken", detail: "it is a web page" });
    }
    return { opening, headers, chunks: this.after(first, chunks) };
  }

  /** With no error given, since a socket whose answer has all come has nobody left to hear one. */
  abandon(): void {
    this.isAbandoned = true;
    this.request?.destroy();
  }

  private fail(what: ConstructorParameters<typeof CallFailure>[0]): CallFailure {
    this.failure ??= new CallFailure(what);
    return this.failure;
  }

  private async bodyOf(usual: string): Promise<Buffer> {
    const { onPayload, route } = this.call;
    if (!onPayload && !route.params.extra_body) return Buffer.from(usual);
    // A copy, since `onPayload` may change it in place.
    const body = { ...JSON.parse(usual), ...copyData(route.params.extra_body) };
    return Buffer.from(JSON.stringify((await onPayload?.(body)) ?? body));
  }

  private async tell({ statusCode: status = 0, headers }: IncomingMessage): Promise<void> {
    const flat = Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]);
    try {
      await this.call.onResponse?.({ status, headers: Object.fromEntries(flat) });
    } catch (error) {
      throw this.fail({ kind: "refused", detail: messageOf(error) });
    }
  }

  private send(usualHeaders: Record<string, string>, body: Buffer): Promise<IncomingMessage> {
    const { call, endpoint } = this;
    if (this.isAbandoned) throw new Error("The call has ended.");
    const { apiKey, headers: own, baseUrl = call.route.model.baseUrl } = call.credentials;
    const { authorization: _bearer, "x-api-key": _key, "x-goog-api-key": _googleKey, ...usual } = usualHeaders;
    const signed = apiKey && endpoint.authorize(apiKey, call);
    const headers = { ...usual, ...signed, ...own, "content-length": body.length };
    const url = new URL(baseUrl);
    url.pathname = endpoint.path(url.pathname.replace(/(?<!\/)\/+$/, ""), call);
    for (const [name, value] of Object.entries(endpoint.query ?? {})) url.searchParams.set(name, value);
    const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, { method: "POST", headers });
    this.request = request;
    call.onBytes("sent", body.length);
    return new Promise((resolve, reject) => {
      request.on("response", resolve).end(body);
      request.on("error", (error: NodeJS.ErrnoException) =>
        reject(this.fail({ kind: "unreachable", detail: `${url.host}: ${error.message || error.code}` })),
      );
    });
  }

  private async *chunksOf(response: IncomingMessage): AsyncGenerator<Buffer, undefined> {
    let size = 0;
    try {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > LONGEST_ANSWER) throw this.fail({ kind: "refused", detail: "the answer is longer than 128 MiB" });
        this.call.onBytes("received", chunk.length);
        yield chunk;
      }
    } catch (error) {
      throw this.fail({ kind: "broken", detail: `the connection was lost (${messageOf(error)})` });
    }
  }

  private async *after(first: Buffer, rest: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    yield first;
    yield* rest;
  }
}

const failureOf = (thrown: unknown, exchange: Exchange): CallFailure => {
  if (thrown instanceof CallFailure) return thrown;
  if (exchange.failure) return exchange.failure;
  // An SDK throws an error that opens a stream as if it had been the response.
  const { responseBody, statusCode = 0 } = Object(thrown) as { responseBody?: string; statusCode?: number };
  if (responseBody && statusCode >= 400) return new CallFailure({ kind: "reported", detail: responseBody });
  return new CallFailure({ kind: exchange.request ? "broken" : "refused", detail: messageOf(thrown) });
};

/** An API that holds one exchange for each call, and drops it when the call fails or is interrupted. */
export const httpApi =
  (endpoint: Endpoint, converse: (call: ApiCall, exchange: Exchange) => Promise<RawAnswer>): ModelApi =>
  (call) =>
    Effect.suspend(() => {
      const exchange = new Exchange(call, endpoint);
      // What is still buffered when the call ends is told to nobody.
      const onDelta: ApiCall["onDelta"] = (kind, delta) => exchange.isAbandoned || call.onDelta(kind, delta);
      return Effect.tryPromise({
        try: () => converse({ ...call, onDelta }, exchange),
        catch: (thrown) => failureOf(thrown, exchange),
      }).pipe(Effect.onError(() => Effect.sync(() => exchange.abandon())));
    });
