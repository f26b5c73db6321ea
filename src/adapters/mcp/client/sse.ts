import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { answering, type HttpChannel, lossOf } from "./http.js";
import { Failure, type Link, type LinkEvents } from "./link.js";

/** The protocol's older HTTP transport. Its session lasts as long as its one stream. */
export const sseLink = (channel: HttpChannel, events: LinkEvents): Link => {
  const { lose } = events;
  const streamEnded = (): void => lose(new Failure("mcp_connection_lost", "closed its event stream"));
  const transport = new SSEClientTransport(channel.url, {
    fetch: (url, init) => {
      const isStream = init?.method !== "POST";
      return channel.send(url, init, isStream ? streamEnded : undefined).response.catch((why: Failure) => {
        // The transport is closed before it hears of this, so it does not try again.
        const loss = isStream ? why : lossOf(why, true);
        if (loss) lose(loss);
        throw why;
      });
    },
  });
  const send = transport.send.bind(transport);
  const answer = answering(send, events);
  transport.send = (message) => ("method" in message ? send(message) : answer(message));
  return { transport, release: async () => channel.close() };
};
