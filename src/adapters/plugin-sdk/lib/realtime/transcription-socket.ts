import type { WebSocket } from "ws";
import type {
  RealtimeTranscriptionSession,
  RealtimeTranscriptionSessionCallbacks,
} from "../../../../domain/contract/realtime.js";
import type { Awaitable } from "../../../../domain/contract/values.js";
import { coerceErrorMessage } from "../errors/inspect.js";
import { redact } from "../http/redaction.js";
import { openProviderWebSocket } from "../providers/requests/socket.js";
import { createDeferred, sleepWithAbort } from "../timing/wait.js";
import { createRealtimeVoiceAudioQueue } from "./audio-queue.js";

export interface RealtimeTranscriptionWebSocketTransport {
  readonly callbacks: RealtimeTranscriptionSessionCallbacks;
  /** Ends the session, with no wait and no new connection. */
  closeNow(): void;
  failConnect(error: Error): void;
  isOpen(): boolean;
  isReady(): boolean;
  /** The handshake is done: queued audio goes out, and `connect` resolves. */
  markReady(): void;
  sendBinary(payload: Buffer): boolean;
  sendJson(payload: unknown): boolean;
}

type Transport = RealtimeTranscriptionWebSocketTransport;

export interface RealtimeTranscriptionWebSocketSessionOptions<Event = unknown> {
  providerId: string;
  callbacks: RealtimeTranscriptionSessionCallbacks;
  url: string | (() => Awaitable<string>);
  headers?: Record<string, string> | (() => Awaitable<Record<string, string>>);
  /** For a server with no handshake of its own. */
  readyOnOpen?: boolean;
  parseMessage?: (payload: Buffer) => Event;
  onOpen?: (transport: Transport) => void;
  onMessage?: (event: Event, transport: Transport) => void;
  sendAudio: (audio: Buffer, transport: Transport) => void;
  /** Says goodbye. The server then has `closeTimeoutMs` for its last transcripts. */
  onClose?: (transport: Transport) => void;
  connectTimeoutMs?: number;
  closeTimeoutMs?: number;
  /** Of audio that waits for a connection. The oldest is dropped. */
  maxQueuedBytes?: number;
  maxReconnectAttempts?: number;
  /** Before the first new attempt. It doubles with each. */
  reconnectDelayMs?: number;
  connectClosedBeforeReadyMessage?: string;
  connectTimeoutMessage?: string;
  reconnectLimitMessage?: string;
}

const MIB = 1024 * 1024;
const MAX_UNSENT_BYTES = 16 * MIB;

/** A connection that lasts this long has the attempts to reconnect counted afresh. */
const STABLE_MS = 30_000;

const resolved = async <T>(given: T | (() => Awaitable<T>)): Promise<T> =>
  typeof given === "function" ? (given as () => Awaitable<T>)() : given;

const parseJson = (payload: Buffer): unknown => {
  try {
    return JSON.parse(payload.toString());
  } catch {
    throw new Error("The transcription server sent a message that is not JSON.");
  }
};

/** Runs one socket at a time, queues audio while there is none, and connects again after a loss. */
export const createRealtimeTranscriptionWebSocketSession = <Event = unknown>(
  options: RealtimeTranscriptionWebSocketSessionOptions<Event>,
): RealtimeTranscriptionSession => {
  const { providerId, callbacks, parseMessage = parseJson as (payload: Buffer) => Event } = options;
  const { connectTimeoutMs = 10_000, closeTimeoutMs = 4_000, maxQueuedBytes = 2 * MIB } = options;
  const { maxReconnectAttempts = 5, reconnectDelayMs = 1_000 } = options;
  const queue = createRealtimeVoiceAudioQueue("drop-oldest", { maxBytes: maxQueuedBytes, maxFrames: Infinity });
  /** Aborted when the session is closed. A later `connect` has another. */
  let life = new AbortController();
  let current: { transport: Transport; drop(): void; gone: Promise<void> } | undefined;
  let attempts = 0;

  /** Resolves when the socket is ready. It reports its own failures, so that they are masked with its headers. */
  const dial = (signal: AbortSignal): Promise<void> => {
    const connected = createDeferred();
    const gone = createDeferred();
    let socket: WebSocket | undefined;
    let headers: Record<string, string> = {};
    let readyAt: number | undefined;
    let isDropped = false;

    const report = (thrown: unknown): Error => {
      const error = new Error(redact(coerceErrorMessage(thrown), { headers }));
      try {
        callbacks.onError?.(error);
      } catch {
        // There is nobody else to tell, and this runs in a socket's listener.
      }
      return error;
    };
    const guarded = (step: () => void): void => {
      try {
        step();
      } catch (thrown) {
        report(thrown);
      }
    };
    const drop = (): void => {
      isDropped = true;
      clearTimeout(timer);
      if (socket && socket.readyState === socket.OPEN) socket.close(1000);
      socket?.terminate();
      if (signal.aborted) connected.resolve();
      gone.resolve();
    };
    const failConnect = (thrown: unknown): void => {
      if (isDropped || readyAt !== undefined) return;
      drop();
      if (!signal.aborted) connected.reject(report(thrown));
    };
    const send = (data: string | Buffer): boolean => {
      if (!socket || !transport.isOpen()) return false;
      if (socket.bufferedAmount > MAX_UNSENT_BYTES) {
        transport.closeNow();
        report(`${providerId} does not take the audio as fast as it comes.`);
        return false;
      }
      socket.send(data);
      return true;
    };
    const transport: Transport = {
      callbacks,
      failConnect,
      isOpen: () => !isDropped && socket !== undefined && socket.readyState === socket.OPEN,
      isReady: () => !isDropped && readyAt !== undefined,
      sendBinary: send,
      sendJson: (payload) => send(JSON.stringify(payload)),
      closeNow: () => {
        if (!isDropped) life.abort();
        drop();
      },
      markReady: () => {
        if (isDropped || readyAt !== undefined) return;
        readyAt = Date.now();
        clearTimeout(timer);
        connected.resolve();
        for (const audio of queue.drain()) options.sendAudio(audio, transport);
      },
    };
    const late = options.connectTimeoutMessage ?? `${providerId} was not ready in ${connectTimeoutMs} ms.`;
    const timer = setTimeout(() => failConnect(late), connectTimeoutMs);
    current = { transport, drop, gone: gone.promise };

    const lost = (): void => {
      if (isDropped) return;
      const early = options.connectClosedBeforeReadyMessage ?? `${providerId} closed before it was ready.`;
      if (readyAt === undefined) {
        failConnect(early);
        return;
      }
      if (Date.now() - readyAt >= STABLE_MS) attempts = 0;
      drop();
      void redial(signal, report);
    };
    const open = async (): Promise<void> => {
      const url = await resolved(options.url);
      headers = (await resolved(options.headers)) ?? {};
      if (isDropped) return;
      // The address is the plugin's or the operator's own, so it may be private.
      const route = { baseUrl: url, allowPrivateNetwork: true, dispatcherPolicy: { mode: "direct" } } as const;
      socket = await openProviderWebSocket({ url, headers, ...route });
      // Once it is ready, an error is followed by `close`, and so by a new connection.
      socket.on("error", failConnect).on("close", lost);
      if (isDropped) return socket.terminate();
      socket.on("open", () => {
        try {
          options.onOpen?.(transport);
          if (options.readyOnOpen) transport.markReady();
        } catch (thrown) {
          if (readyAt === undefined) failConnect(thrown);
          else report(thrown);
        }
      });
      socket.on(
        "message",
        (data: Buffer) => isDropped || guarded(() => options.onMessage?.(parseMessage(data), transport)),
      );
    };
    open().catch(failConnect);
    return connected.promise;
  };

  const redial = async (signal: AbortSignal, report: (thrown: unknown) => void): Promise<void> => {
    while (!signal.aborted && attempts < maxReconnectAttempts) {
      try {
        await sleepWithAbort(reconnectDelayMs * 2 ** attempts++, signal);
        return await dial(signal);
      } catch {
        // The attempt has reported its failure, or the session is closed.
      }
    }
    if (signal.aborted) return;
    life.abort();
    report(options.reconnectLimitMessage ?? `${providerId} could not be reached again in ${attempts} attempts.`);
  };

  return {
    connect: () => {
      life.abort();
      current?.drop();
      life = new AbortController();
      attempts = 0;
      return dial(life.signal);
    },
    sendAudio: (audio) => {
      if (life.signal.aborted || audio.length === 0) return;
      if (current?.transport.isReady() && current.transport.isOpen()) options.sendAudio(audio, current.transport);
      else queue.enqueue(audio);
    },
    isConnected: () => !life.signal.aborted && current?.transport.isReady() === true,
    // The promise never rejects, since callers of OpenClaw's do not look at the result.
    close: async () => {
      const wasOpen = !life.signal.aborted;
      life.abort();
      queue.clear();
      if (!current || !wasOpen) return current?.gone;
      const { transport, drop, gone } = current;
      const says = options.onClose !== undefined && transport.isReady();
      const timer = setTimeout(drop, closeTimeoutMs);
      try {
        if (says) options.onClose?.(transport);
        else drop();
      } catch {
        drop();
      }
      await gone;
      clearTimeout(timer);
    },
  };
};
