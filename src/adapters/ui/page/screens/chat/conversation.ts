import { useRef, useState } from "preact/hooks";
import { stringAt } from "../../../../../domain/data.js";
import { useEvents, useGateway, useLoad } from "../../gateway/hooks.js";
import { adjoins } from "./history.js";
import { advance, BLANK, type Happening, type Transcript } from "./transcript.js";

const PAGE_MESSAGES = 50;

/** Enough for what is stored between two reads, as a rule. */
const NEWEST_MESSAGES = 8;

/** `crypto.randomUUID` is missing where the page is served over plain HTTP. */
export const newId = (bytes = 16): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join("");

export interface Conversation {
  readonly transcript: Transcript;
  readonly error: unknown;
  readonly reload: () => void;
  readonly showEarlier: () => Promise<void>;
  /** The gateway runs a message once for each `runId`, however often it is sent. */
  readonly send: (message: string, runId: string) => Promise<void>;
}

const endedIn = ({ runs }: Transcript): ReadonlyArray<string> => runs.flatMap((run) => (run.isOver ? run.runId : []));

/** Keeps one session's transcript in step with the gateway. `sessionKey` is the full key, and does not change. */
export const useConversation = (sessionKey: string): Conversation => {
  const { call } = useGateway();
  const state = useRef(BLANK);
  const [transcript, show] = useState(BLANK);
  const tell = (happening: Happening): void => {
    const before = endedIn(state.current);
    state.current = advance(state.current, happening);
    show(state.current);
    if (endedIn(state.current).length > before.length) newest.reload();
  };

  const newest = useLoad("newest", async (signal) => {
    const { history } = state.current;
    const ended = endedIn(state.current);
    const ask = (limit: number) => call("chat.history", { sessionKey, limit }, { signal });
    const few = history && (await ask(NEWEST_MESSAGES));
    const page = few && adjoins(history, few) ? few : await ask(PAGE_MESSAGES);
    if (!signal.aborted) tell({ kind: "page", page, ended });
  });

  const following = useLoad("following", async (signal) => {
    const known = state.current.runs.map(({ runId }) => runId);
    await call("sessions.subscribe", {}, { signal });
    const { session } = await call("sessions.describe", { key: sessionKey }, { signal });
    if (signal.aborted) return;
    tell({ kind: "active", runIds: session?.activeRunIds ?? [], known });
    // For what was stored between the first read and the subscription.
    newest.reload();
  });

  useEvents(({ event, payload }) => {
    if (stringAt(payload, "sessionKey") !== sessionKey) return;
    if (event === "sessions.changed" && stringAt(payload, "reason") === "reset") tell({ kind: "reset" });
    if (event === "sessions.changed") newest.reload();
    if (event === "agent" || event === "chat") tell({ kind: event, payload });
  });

  return {
    transcript,
    error: newest.error ?? following.error,
    reload: following.reload,
    showEarlier: async () => {
      const offset = state.current.history?.messages.length;
      tell({ kind: "page", page: await call("chat.history", { sessionKey, limit: PAGE_MESSAGES, offset }), ended: [] });
    },
    send: async (message, runId) => {
      tell({ kind: "sending", runId, text: message });
      const { status } = await call("chat.send", { sessionKey, message, idempotencyKey: runId }).catch((error) => {
        tell({ kind: "unsent", runId });
        throw error;
      });
      if (status === "started") return;
      tell({ kind: "unsent", runId });
      following.reload();
    },
  };
};
