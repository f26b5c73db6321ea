import { describe, expect, it } from "vitest";
import { CHECKS, violationsOf } from "../../bench/soak/checks/all.mjs";
import { answer } from "../../bench/soak/marks.mjs";

const ok = (step: string, id: string, more = {}) => {
  return { type: "call", step, id, life: "a", began: 10, at: 11, outcome: "ok", answer: id, ...more };
};
const refused = (code: string, at: number, more = {}) =>
  ok("append", "state-9", { began: at, at, outcome: "refused", code, ...more });
const asks = (attempt: string, life: string, ...times: number[]) =>
  times.map((at) => ({ type: "model", at, life, id: attempt.split("_")[0], session: "s", attempt }));
const turn = (attempt: string, notes: string[] = []) => [
  { kind: "said", id: attempt.split("_")[0] },
  { kind: "call", attempt },
  { kind: "result", attempt },
  { kind: "answer", attempt, notes },
];
const text = (id: string) => answer(`${id}_1`, []);
const pause = (life: string, at: number, to: number) => ({ type: "pause", life, at, to });
const owns = (life: string, at: number, to: number) => [
  { type: "connected", life, connection: `${life}${at}`, at },
  { type: "disconnected", life, connection: `${life}${at}`, at: to },
];
const usage = (growthMb: number) =>
  Array.from({ length: 20 }, (_, minute) => ({ type: "usage", at: minute * 60_000, heapMb: 30 + minute * growthMb }));

/** One of each kind of work, and an outage, with nothing amiss. */
const sound = (): { events: any[]; store: any } => {
  const turns = ["hot-1", "fresh-1", "once-1", "every-1", "chat-1", "last-a"];
  const others = ["tool", "route", "abort", "note", "state", "lease", "worker", "reload"].map((kind) => `${kind}-1`);
  const lines = turns.flatMap((id) => turn(`${id}_1`, id === "hot-1" ? ["note-1"] : []));
  const events = [
    ...[...turns, ...others].map((id) => ({ type: "deal", id, at: 5 })),
    ...owns("a", 0, 200_000),
    ...["tool", "route", "reload", "abort"].map((step) => ok(step, `${step}-1`)),
    ...["hot-1", "abort-1"].map((id) => ok("send", id)),
    ...asks("hot-1_1", "a", 10_000, 10_100),
    ok("inject", "note-1", { session: "s", answer: { enqueued: true } }),
    ok("append", "state-1"),
    ok("lease", "lease-1", { answer: { from: 10, to: 20 } }),
    ok("schedule", "once-1", { answer: { schedule: {} } }),
    ok("schedule", "every-1", { answer: { schedule: { everyMs: 2000 } } }),
    ok("create", "worker-1", { answer: { id: "w" } }),
    { type: "provision", life: "a", leaseId: "op", at: 10 },
    { type: "destroy", life: "a", leaseId: "op", at: 20 },
    ok("release", "worker-1"),
    { type: "reply", id: "chat-1", text: text("chat-1") },
    { type: "outage", mode: "fast", at: 50_000, stoppedAt: 50_100, startingAt: 53_000, to: 53_200, readyAt: 54_000 },
    { type: "probe", life: "a", began: 52_000, at: 52_001, code: "http_503", why: '{"failing":["storage"]}' },
    refused("storage_unavailable", 51_000),
    { type: "exam", id: "last-a", life: "a" },
    ok("lease", "last-a", { answer: { from: 90_000, to: 90_010 } }),
    ok("wait", "last-a", { answer: { status: "ok", terminalReply: { text: text("last-a") } } }),
    { type: "heard", id: "last-a", life: "a", text: text("last-a") },
    { type: "end", at: 100_000 },
    { type: "stop", life: "a", at: 200_000 },
    { type: "exit", life: "a", code: 0, at: 200_100 },
    ...usage(0),
  ];
  const store = {
    sessions: [{ key: "s", lines, messageCount: lines.length, notes: [] }],
    inbox: [],
    results: [
      { id: "hot-1", status: "ok", text: text("hot-1") },
      { id: "last-a", status: "ok", text: text("last-a") },
      { id: "abort-1", status: "aborted" },
    ],
    jobs: [{ id: "every-1", kind: "every", dueAt: 4000 }],
    openRuns: [],
    runs: ["once-1", "every-1"].map((id) => ({ id, from: 2000, to: 2100, status: "ok", text: text(id) })),
    workers: [{ id: "worker-1", workerId: "w", operationId: "op", state: "destroyed" }],
    appended: ["state-1"],
  };
  return { events, store };
};

type Change = (run: ReturnType<typeof sound>) => unknown;

const add =
  (...more: any[]): Change =>
  ({ events }) =>
    events.push(...more.flat());
const drop =
  (type: string, id?: string): Change =>
  (run) => {
    run.events = run.events.filter((event) => (event.step ?? event.type) !== type || (id && event.id !== id));
  };
const amend =
  (type: string, changes: object): Change =>
  ({ events }) =>
    Object.assign(
      events.find((event) => (event.step ?? event.type) === type),
      changes,
    );
const stored =
  (part: string, ...more: any[]): Change =>
  ({ store }) =>
    store[part].push(...more);
const emptied =
  (part: string): Change =>
  ({ store }) =>
    store[part].splice(0);
const written =
  (...lines: any[]): Change =>
  ({ store: { sessions } }) => {
    sessions[0].messageCount = sessions[0].lines.push(...lines.flat());
  };
const all =
  (...changes: Change[]): Change =>
  (run) =>
    changes.map((change) => change(run));

const late = ok("inject", "note-2", { at: 1, session: "s", answer: { enqueued: true } });
const intruder = add(asks("hot-2_2", "b", 4000, 10_050));
const again = { type: "provision", life: "b", leaseId: "op2", at: 30 };
const twice = all(
  stored("workers", { id: "worker-2", operationId: "op2", state: "ready" }),
  add({ ...again, life: "c", at: 10 }, again),
);

/** For each check: what it must say, of the sound run after one change. */
const BREACHES: Record<keyof typeof CHECKS, Record<string, Change>> = {
  messagesKept: {
    "hot-2 was acknowledged, and has no result": add(ok("send", "hot-2")),
    "is in no transcript": all(add(ok("send", "hot-2")), stored("results", { id: "hot-2", status: "error" })),
    "nobody asked for that": drop("abort"),
    "counts 24 messages, and has 23": ({ store }) => store.sessions[0].lines.pop(),
  },
  answersKept: {
    "agent.wait gave it": emptied("sessions"),
    "an event gave it": amend("heard", { text: text("hot-2") }),
    "the chat gave it": amend("reply", { text: text("hot-2") }),
    "its result gave it": stored("results", { id: "hot-2", status: "ok", text: text("hot-2") }),
    "its run gave it": stored("runs", { id: "once-2", status: "ok", text: text("once-2") }),
    "is not stored so": emptied("results"),
  },
  messagesOnce: {
    "hot-1 is stored twice": written({ kind: "said", id: "hot-1" }),
    "The answer of every-1_1 is stored twice": written(turn("every-1_1")),
    "taken to the model twice": add(asks("hot-1_2", "b", 20_000)),
    "answered twice in the chat": add({ type: "reply", id: "chat-1" }),
    "told the end of last-a twice": add({ type: "heard", id: "last-a", life: "a" }),
  },
  injectionsOnce: {
    "note-1 was used by a completed turn, and again": written(turn("hot-2_2", ["note-1"])),
    "or still waits": ({ store }) => store.sessions[0].notes.push("note-1"),
    "neither waits nor was used": add(late),
    "came after it": all(add(late), ({ store }) => store.sessions[0].notes.push("note-2")),
  },
  jobsOnce: {
    "once-1 was acknowledged, and never ran": emptied("runs"),
    "every-1 was acknowledged, and is gone": emptied("jobs"),
    "was removed, and is still there": add(ok("unschedule", "every-1")),
    "once-1 ran twice": stored("runs", { id: "once-1", from: 9000, to: 9100 }),
    "every-1 ran twice for one time": stored("runs", { id: "every-1", from: 3000, to: 3100 }),
    "or at once": stored("runs", { id: "every-1", from: 1000, to: 2050 }),
    "more turns than runs": written(turn("every-1_2")),
  },
  stateKept: {
    "said not to have happened": stored("appended", "state-9"),
    "is not stored": emptied("appended"),
    "is stored twice": stored("appended", "state-1"),
  },
  transcriptsInOrder: {
    "inside the turn of hot-3": written({ kind: "said", id: "hot-3" }, { kind: "call", attempt: "hot-2_2" }),
    "answer of every-1_3": written(turn("every-1_2").slice(0, 2), { kind: "answer", attempt: "every-1_3", notes: [] }),
  },
  turnsApart: {
    "s had hot-2_2 on b and hot-1_1 on a at once": intruder,
    // A short pause costs no claim, and a zombie's answer may not be stored.
    "hot-2_2 on b": all(intruder, add(pause("b", 9000, 10_000))),
    "at once": all(intruder, add(pause("b", 4010, 10_040)), written(turn("hot-2_2"))),
  },
  leasesApart: { "held the lease at once": add(ok("lease", "lease-2", { answer: { from: 19, to: 30 } })) },
  oneOwner: {
    "a and b both had the account for 10 ms": add(owns("b", 100, 110)),
    "for 9000 ms": add(owns("b", 6000, 15_000), pause("a", 1000, 8000)),
  },
  workersAccounted: {
    "does not know the machine op2": add(again),
    "is destroyed, and its machine is alive": drop("destroy"),
    "is ready, and its machine is gone": stored("workers", { id: "worker-2", operationId: "op2", state: "ready" }),
    "has two workers": stored("workers", { id: "worker-1", operationId: "op2", state: "destroyed" }),
    "was acknowledged as v": add(ok("create", "worker-1", { answer: { id: "v" } })),
    "is not destroyed": add(ok("release", "worker-2")),
    "provisioned op2 again": twice,
  },
  noExitUnasked: { unasked: drop("stop"), "exited with 1 as it stopped": amend("exit", { code: 1 }) },
  refusalsExplained: {
    storage_unavailable: add(refused("storage_unavailable", 70_000)),
    storage_failed: add(refused("storage_failed", 51_000)),
    host_closed: add(refused("host_closed", 51_000)),
    lost: amend("append", { outcome: "lost" }),
    hung: add(refused("", 51_000, { outcome: "hung" })),
    "The tool of tool-1 on a: ok, another's": amend("tool", { answer: "another's" }),
  },
  outagesTold: {
    "/readyz of a gave ready": amend("probe", { code: undefined, why: undefined, answer: "ready" }),
    "gateway-draining": amend("probe", { why: '{"failing":["gateway-draining"]}' }),
    "No /readyz was answered": drop("probe"),
    "acknowledged the append": amend("append", { began: 51_000, at: 51_001 }),
  },
  allRecover: {
    "The turn hot-2 has not ended": stored("inbox", "hot-2"),
    "has not run": stored("jobs", { id: "once-2", kind: "at", dueAt: 5 }),
    "A run of once-2": stored("openRuns", "once-2"),
    "is destroying": stored("workers", { id: "worker-2", state: "destroying" }),
    "Not all were ready": amend("outage", { readyAt: undefined }),
    "Nobody has the account": amend("disconnected", { at: 60_000 }),
    "cannot take the lease": drop("lease", "last-a"),
    "runs no turn": drop("wait"),
    "did not hear": drop("heard"),
  },
  enoughWork: {
    'Only 0 of 0 of the kind "tool"': drop("deal"),
    'Only 0 of 1 of the kind "reload"': drop("reload"),
    'Only 1 of 11 of the kind "hot"': add(Array.from({ length: 10 }, (_, n) => ({ type: "deal", id: `hot-1${n}` }))),
  },
  usageFlat: { "grew by 2.4": all(drop("usage"), add(usage(0.2))) },
};

const after = (change: Change) => {
  const run = sound();
  change(run);
  return [run.events, run.store] as const;
};

describe("the soak's checks", () => {
  it.each<[string, Change]>([
    ["a sound run", () => {}],
    ["a paused replica's turn, if its answer is not stored", all(intruder, add(pause("b", 4010, 10_040)))],
    ["a paused owner of the account, until it has woken", add(owns("b", 6000, 8100), pause("a", 1000, 8000))],
    ["a second provision after a kill", all(twice, add({ type: "kill", life: "c", at: 20 }))],
  ])("pass %s", (_what, change) => expect(violationsOf(...after(change))).toEqual([]));

  describe.each(Object.keys(CHECKS))("%s", (name) => {
    it.each(Object.entries(BREACHES[name]))("finds: %s", (said, change) => {
      expect(CHECKS[name](...after(change)).join("\n")).toContain(said);
    });
  });
});
