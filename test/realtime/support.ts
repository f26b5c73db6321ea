import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { createRealtimeTranscriptionWebSocketSession } from "../../src/adapters/plugin-sdk/realtime-transcription.js";
import { inline } from "../support/host.js";

export const KEY = "k3y-0f-th3-pr0vider";

/** A transcription service on loopback, which "hears" each frame as the text that its bytes spell. */
export const speechServer = async () => {
  const server = new WebSocketServer({ port: 0, host: "127.0.0.1" });
  await once(server, "listening");
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  const seen = { keys: [] as unknown[], goodbyes: 0, closed: [] as Promise<unknown>[] };
  server.on("connection", (socket, { headers: { authorization } }) => {
    const send = (event: object) => socket.send(JSON.stringify(event));
    seen.keys.push(authorization);
    seen.closed.push(once(socket, "close"));
    if (authorization !== `Bearer ${KEY}`) return send({ refused: `${authorization} is not a key` });
    send({ ready: true });
    socket.on("message", (data, isBinary) => {
      const said = String(data);
      if (!isBinary) {
        seen.goodbyes++;
        send({ final: "last words" });
        return socket.close();
      }
      if (said === "break") return send({ error: `the quota of ${KEY} is spent` });
      if (said === "hang up") return socket.close();
      send({ partial: said.slice(0, 2) });
      send({ final: said });
    });
  });
  return { url: `ws://127.0.0.1:${(server.address() as any).port}`, seen, server };
};

export const socketSession = (url: any, callbacks: any, key = KEY, more = {}) =>
  createRealtimeTranscriptionWebSocketSession<any>({
    providerId: "ears",
    url,
    callbacks,
    headers: { authorization: `Bearer ${key}` },
    sendAudio: (audio, transport) => transport.sendBinary(audio),
    onClose: (transport) => transport.sendJson({ end: true }),
    onMessage: (event, transport) => {
      if (event.ready) transport.markReady();
      if (event.refused) transport.failConnect(new Error(event.refused));
      if (event.error) callbacks.onError(new Error(event.error));
      if (event.partial) callbacks.onPartial?.(event.partial);
      if (event.final) callbacks.onTranscript(event.final);
    },
    ...more,
  });

export const ears = (url: string, id = "ears", more = {}) => ({
  id,
  label: id,
  isConfigured: ({ providerConfig }) => Boolean(providerConfig.apiKey),
  createSession: (request) => socketSession(url, request, request.providerConfig.apiKey),
  ...more,
});

/** A voice provider that the test speaks through: `calls` has each bridge's request, and all that it was told. */
export const mouth = (bridge = {}, more = {}) => {
  const calls: any[] = [];
  const provider = {
    id: "mouth",
    label: "Mouth",
    defaultModel: "m-1",
    isConfigured: () => true,
    createBridge: (request) => {
      const call = { ...request, told: [] as any[] };
      calls.push(call);
      const methods =
        "sendAudio setMediaTimestamp sendUserMessage submitToolResult acknowledgeMark handleBargeIn close";
      const record = (name) => [name, (...given) => void call.told.push([name, ...given])];
      return {
        connect: async () => request.onReady(),
        ...Object.fromEntries(methods.split(" ").map(record)),
        ...bridge,
      };
    },
    ...more,
  };
  const closes = () => calls.map(({ told }) => told.filter(([name]) => name === "close").length);
  return { provider, calls, closes };
};

/** A meeting whose `starts` the test speaks through. */
export const room = (more = {}) => {
  const starts: any[] = [];
  const stops: any[] = [];
  const provider = {
    id: "room",
    name: "Room",
    aliases: ["hall"],
    sourceKinds: ["live-caption"],
    start: async (request) => starts.push(request) && { ok: true, session: request.session },
    stop: async ({ sessionId }) => {
      stops.push(sessionId);
      starts.at(-1).onUtterance({ text: "bye" });
      return { ok: true, sessionId };
    },
    importTranscript: async ({ text, speakerLabel: label }) =>
      text.split("\n").map((line) => ({ text: line, ...(label && { speaker: { label } }) })),
    ...more,
  };
  return { provider, starts, stops };
};

export const offering = ({ hear = [], speak = [], follow = [] }: any, manifest = {}) =>
  inline(
    "live",
    (api) => {
      for (const provider of hear) api.registerRealtimeTranscriptionProvider(provider);
      for (const provider of speak) api.registerRealtimeVoiceProvider(provider);
      for (const provider of follow) api.registerTranscriptSourceProvider(provider);
    },
    manifest,
  );

export const keyed = (providers: object = { ears: { apiKey: KEY } }, more = {}) => ({
  talk: { transcription: { providers, ...more } },
});

/** Reads `count` events, or to the end. */
export const read = async (session: AsyncIterable<any>, count = Infinity) => {
  const events: any[] = [];
  for await (const event of session) if (events.push(event) >= count) break;
  return events;
};
