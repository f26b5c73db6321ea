import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";
import { answering, type Exchange, type HttpChannel, lossOf } from "./http.js";
import { atMost, Failure, type Link, type LinkEvents } from "./link.js";

/** How long a close waits for the server to confirm the end of the session. */
const DELETE_MS = 1_000;

/** The pause before asking for the rest of an answer whose stream the server has cut. */
const RESUME_MS = 250;

/** How long a server has to end a stream after its reply. One that it ends leaves a socket that can be used again. */
const LINGER_MS = 500;

/** A request that has no reply yet. */
interface Call {
  exchange?: Exchange;
  /** Set if the server can go on from here on another stream. */
  lastEventId?: string;
  resuming?: NodeJS.Timeout;
}

const ignore = (): void => {};

/**
 * The SDK's transport, with what it leaves open: a request whose stream ends does not wait for its time limit, a
 * cancelled one frees its socket, and nothing is retried without end.
 */
export const streamableHttpLink = (channel: HttpChannel, events: LinkEvents): Link => {
  const calls = new Map<unknown, Call>();
  /** The stream for what the server says unasked. It is opened again once after each call, and else waits for one. */
  const news = { wasOpen: false, mayReopen: true, paused: false };
  let open = true;

  const forget = (id: unknown): Call | undefined => {
    const call = calls.get(id);
    calls.delete(id);
    clearTimeout(call?.resuming);
    return call;
  };

  const judge = (why: Failure): never => {
    const loss = lossOf(why, sdk.protocolVersion !== undefined);
    if (loss) events.lose(loss);
    throw loss ?? why;
  };

  const listen = (): void => void sdk.resumeStream("").catch(ignore);

  const newsEnded = (): void => {
    news.paused = !news.mayReopen;
    news.mayReopen = false;
    if (!events.mayAct()) events.lose(new Failure("mcp_connection_lost", "closed its event stream"));
    else if (open && !news.paused) listen();
  };

  const openNews = (url: string | URL, init?: RequestInit): Promise<Response> =>
    channel.send(url, init, newsEnded).response.then(
      (response) => {
        news.wasOpen = true;
        return response;
      },
      (why: Failure) => {
        // A server need not offer this stream, and refuses it with all kinds of status.
        if (!news.wasOpen) throw why;
        news.paused = true;
        return judge(why);
      },
    );

  const noting = (call: Call): { onresumptiontoken: (id: string) => void } => ({
    onresumptiontoken: (id) => {
      call.lastEventId = id;
    },
  });

  const answerEnded = (id: unknown): void => {
    const call = calls.get(id);
    if (!call) return;
    const { lastEventId } = call;
    const cut = (): void => events.lose(new Failure("mcp_connection_lost", "ended its answer without a reply"));
    if (lastEventId === undefined) cut();
    else
      call.resuming = setTimeout(
        () => (events.mayAct() ? sdk.resumeStream(lastEventId, noting(call)).catch(cut) : cut()),
        RESUME_MS,
      );
  };

  const exchange = async (url: string | URL, init: RequestInit = {}): Promise<Response> => {
    if (init.method === "DELETE") return channel.send(url, init).response;
    if (!open) throw new Failure("mcp_connection_lost", "is no longer connected");
    const resumed = (init.headers as Headers).get("last-event-id");
    if (init.method === "GET" && resumed === null) return openNews(url, init);
    const sent: { id?: RequestId; method?: string } = resumed === null ? JSON.parse(init.body as string) : {};
    const id = resumed === null ? sent.method && sent.id : [...calls].find(([, c]) => c.lastEventId === resumed)?.[0];
    const call = calls.get(id);
    if (!call && (resumed !== null || id !== undefined)) throw new Error("The request was cancelled.");
    const started = channel.send(url, init, () => answerEnded(id));
    if (call) call.exchange = started;
    return started.response.catch(judge);
  };

  const sdk: StreamableHTTPClientTransport = new StreamableHTTPClientTransport(channel.url, { fetch: exchange });

  const answer = answering((message) => sdk.send(message), events);

  sdk.onmessage = (message) => {
    const call = "method" in message ? undefined : forget(message.id);
    if (call?.exchange) setTimeout(call.exchange.drop, LINGER_MS).unref();
    transport.onmessage?.(message);
  };

  const transport: Transport = {
    start: () => sdk.start(),
    setProtocolVersion: (version) => sdk.setProtocolVersion(version),
    send: async (message) => {
      if (!("method" in message)) return answer(message);
      if (message.method === "notifications/cancelled") forget(message.params?.requestId)?.exchange?.drop();
      if (!("id" in message)) return sdk.send(message);
      if (message.method === "tools/call") {
        news.mayReopen = true;
        if (news.paused && events.mayAct()) {
          news.paused = false;
          listen();
          events.toolsChanged();
        }
      }
      const call: Call = {};
      calls.set(message.id, call);
      await sdk.send(message, noting(call)).catch((error: unknown) => {
        forget(message.id);
        throw error;
      });
    },
    close: async () => {
      open = false;
      for (const id of calls.keys()) forget(id);
      channel.dropAll();
      transport.onclose?.();
    },
  };

  const release = async (): Promise<void> => {
    if (events.mayAct()) await atMost(DELETE_MS, sdk.terminateSession());
    channel.close();
  };
  return { transport, release };
};
