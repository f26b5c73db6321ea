import { getIn, stringAt } from "../../../../../domain/data.js";
import { type History, type Page, withPage } from "./history.js";
import { contentOf, type Placed } from "./rows.js";
import { afterAgentEvent, afterChatEvent, type Run, withoutStored } from "./runs.js";

/**
 * What the chat shows of one session. The history is the truth, and events only run ahead of it: a row that was heard
 * gives way once it is stored, and what is left of a run goes when the history has been read after its end.
 */
export interface Transcript {
  readonly history?: History;
  readonly runs: ReadonlyArray<Run>;
  /** What runs have ended with that is stored nowhere, such as an error or a side answer. */
  readonly remarks: ReadonlyArray<Placed>;
  /** What the tools under way have last told, by the call's id. */
  readonly progress: ReadonlyMap<string, string>;
  /** The ids under which nothing more is to be shown. */
  readonly closed: ReadonlyArray<string>;
  /** The turn that was heard of last. */
  readonly lastTurnId?: string;
}

export type Happening =
  /** An event of this session. */
  | { readonly kind: "agent" | "chat"; readonly payload: unknown }
  /** `ended` are the runs that were over before the page was asked for. */
  | { readonly kind: "page"; readonly page: Page; readonly ended: ReadonlyArray<string> }
  /** The turns under way, after a connect. `known` are the runs that had been heard of before asking. */
  | { readonly kind: "active"; readonly runIds: ReadonlyArray<string>; readonly known: ReadonlyArray<string> }
  /** The session has been renewed. A page alone cannot tell which of the ended runs were the old one's. */
  | { readonly kind: "reset" }
  | { readonly kind: "sending"; readonly runId: string; readonly text: string }
  /** The message has begun no run. */
  | { readonly kind: "unsent"; readonly runId: string };

export const BLANK: Transcript = { runs: [], remarks: [], progress: new Map(), closed: [] };

const KEPT_REMARKS = 100;
const KEPT_IDS = 200;

const find = ({ runs }: Transcript, id: string): Run | undefined => runs.find(({ runId }) => runId === id);

const withRun = (state: Transcript, given: Run): Transcript => {
  const run = withoutStored(given, state.history?.rows ?? []);
  const at = state.runs.findIndex(({ runId }) => runId === run.runId);
  const runs = at < 0 ? [...state.runs, run] : state.runs.with(at, run);
  return { ...state, runs, ...(run.isTurn && { lastTurnId: run.runId }) };
};

const closing = (state: Transcript, id: string): Transcript => ({
  ...state,
  closed: [...state.closed, id].slice(-KEPT_IDS),
});

const withProgress = (state: Transcript, data: unknown): Transcript => {
  const progress = new Map(state.progress);
  const id = stringAt(data, "toolCallId");
  if (stringAt(data, "phase") === "update") progress.set(id, contentOf(getIn(data, ["partialResult"])));
  else progress.delete(id);
  return { ...state, progress };
};

const hear = (state: Transcript, kind: "agent" | "chat", payload: unknown): Transcript => {
  const [runId, stream, data] = [stringAt(payload, "runId"), stringAt(payload, "stream"), getIn(payload, ["data"])];
  if (state.closed.includes(runId)) return state;
  // A request for approval is also told as a message, under its own id. The page has a better place for it.
  if (stream === "approval") return closing(state, stringAt(data, "approvalId"));
  const after = kind === "agent" ? afterAgentEvent : afterChatEvent;
  const run = after(find(state, runId) ?? { runId, rows: [], from: 0, isTurn: runId === state.lastTurnId }, payload);
  if (!run) return state;
  const next = withRun(state, run);
  return kind === "chat" ? closing(next, runId) : stream === "tool" ? withProgress(next, data) : next;
};

const remarksOf = ({ runId, rows, isTurn }: Run, position: number): ReadonlyArray<Placed> =>
  rows
    .filter(({ kind }) => !isTurn || kind === "user" || kind === "note" || kind === "problem")
    .map((row, nth) => ({ ...row, key: `${runId} ${row.kind} ${nth}`, position }));

const read = (state: Transcript, page: Page, ended: ReadonlyArray<string>): Transcript => {
  const history = withPage(state.history, page);
  const isReset = state.history?.sessionId !== undefined && state.history.sessionId !== history.sessionId;
  const runs = state.runs.map((run) => withoutStored(isReset ? { ...run, from: 0 } : run, history.rows));
  const isDone = ({ runId, isOver }: Run): boolean => isOver === true && ended.includes(runId);
  const left = runs.filter(isDone).flatMap((run) => remarksOf(run, history.end));
  const before = isReset ? [] : state.remarks;
  return {
    ...state,
    history,
    runs: runs.filter((run) => !isDone(run)),
    remarks: left.length > 0 ? [...before, ...left].slice(-KEPT_REMARKS) : before,
  };
};

const catchUp = (state: Transcript, active: ReadonlyArray<string>, known: ReadonlyArray<string>): Transcript => {
  const isGone = ({ runId }: Run): boolean => known.includes(runId) && !active.includes(runId);
  const runs = state.runs.map((run) => (isGone(run) ? { ...run, isOver: true } : run));
  return active
    .filter((runId) => !find(state, runId) && !state.closed.includes(runId))
    .reduce((last: Transcript, runId) => withRun(last, { runId, rows: [], from: 0, isTurn: true }), { ...state, runs });
};

export const advance = (state: Transcript, happening: Happening): Transcript => {
  switch (happening.kind) {
    case "page":
      return read(state, happening.page, happening.ended);
    case "active":
      return catchUp(state, happening.runIds, happening.known);
    case "reset":
      return { ...state, remarks: [], runs: state.runs.filter(({ isOver }) => !isOver) };
    case "sending": {
      const { runId, text } = happening;
      if (find(state, runId) || state.closed.includes(runId)) return state;
      return withRun(state, { runId, rows: [{ kind: "user", text }], from: state.history?.end ?? 0 });
    }
    case "unsent":
      return { ...state, runs: state.runs.filter((run) => run.runId !== happening.runId || run.isTurn || run.isOver) };
    default:
      return hear(state, happening.kind, happening.payload);
  }
};

/** The rows that no event changes, oldest first. Those of the runs follow them. */
export const settledRows = ({ history, remarks }: Pick<Transcript, "history" | "remarks">): ReadonlyArray<Placed> =>
  [...remarks.filter(({ position }) => position >= (history?.start ?? 0)), ...(history?.rows ?? [])].sort(
    (a, b) => a.position - b.position,
  );
