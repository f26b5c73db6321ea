// What the store holds. It is read with SQL, and not through Chela, whose faults could hide each other.
import { join } from "node:path";
import Database from "libsql";
import { query } from "../hosts/database.mjs";
import { readAnswer, readNotes, readSaying } from "./marks.mjs";

const SPACES_OF_WORK = "'turns/inbox', 'cron/jobs', 'cron/open', 'workers/records'";

const rowsOf = async ({ database, replicas }, where) => {
  if (database) return query(database, `SELECT space, key, value FROM chela.records ${where}`);
  const file = new Database(join(replicas[0].stateDir, "chela.sqlite"), { timeout: 5000 });
  try {
    return file.prepare(`SELECT space, key, value FROM records ${where}`).all();
  } finally {
    file.close();
  }
};

/** A message as the checks know it. What a turn left as it was cut short is `partial`. */
const lineOf = ({ role, content, toolCallId, stopReason }) => {
  const text = JSON.stringify(content);
  if (role === "user") return { kind: "said", id: readSaying(text)?.id };
  if (role === "toolResult") return { kind: "result", attempt: toolCallId };
  const call = content.find(({ type }) => type === "toolCall");
  if (call) return { kind: "call", attempt: call.id };
  return { kind: stopReason === "stop" ? "answer" : "partial", attempt: readAnswer(text), notes: readNotes(text) };
};

const contentsOf = (rows) => {
  const spaces = new Map();
  for (const { space, key, value } of rows) {
    if (!spaces.has(String(space))) spaces.set(String(space), []);
    spaces.get(String(space)).push({ key: String(key), value: JSON.parse(value) });
  }
  const records = (space) => spaces.get(space) ?? [];
  const values = (space) => records(space).map(({ value }) => value);
  return {
    sessions: records("sessions").map(({ key, value: { sessionId, messageCount } }) => ({
      key,
      messageCount,
      lines: records(`transcripts/${sessionId}`)
        .sort((a, b) => a.key - b.key)
        .map(({ value }) => lineOf(value)),
      notes: values(`injections/${sessionId}`).flatMap(({ text }) => readNotes(text)),
    })),
    inbox: records("turns/inbox").map(({ key }) => key),
    results: values("turns/results").map(({ runId: id, status, text, error, endedAt }) => {
      return { id, status, text, code: error?.code, endedAt };
    }),
    jobs: values("cron/jobs").map(({ name: id, schedule, state }) => ({ id, ...schedule, dueAt: state.nextRunAtMs })),
    openRuns: values("cron/open").map(({ job }) => job.name),
    runs: values("cron/runs").map(({ run: { jobName: id, runAtMs: from, ts: to, status, summary, errorCode } }) => {
      return { id, from, to, status, text: summary, code: errorCode };
    }),
    workers: values("workers/records").map(({ idempotencyKey: id, id: workerId, operationId, state }) => {
      return { id, workerId, operationId, state };
    }),
    appended: values("plugin-retained/work/lists").flatMap(({ value }) => value),
  };
};

export const readStore = async (cluster) => contentsOf(await rowsOf(cluster, ""));

/** Only the parts that show whether work is left. */
export const readWork = async (cluster) => contentsOf(await rowsOf(cluster, `WHERE space IN (${SPACES_OF_WORK})`));
