// The gateways stay up, refuse only for a reason and say which, recover, and do enough for the other checks to mean something.
import { messageOf } from "../marks.mjs";
import { ownersOf } from "./exclusive.mjs";
import { acknowledged, during, groupedBy, kindOf, linesOf, longPauses, ofType } from "./facts.mjs";
import { unfinished } from "./kept.mjs";

/** How long after the database's return, or a pause's end, a gateway may still refuse. */
const RECOVERY_MS = 5000;
/** How long `/readyz` may take to learn that the database has stopped. */
const NOTICE_MS = 1000;

const STORE_AWAY = ["storage_unavailable", "storage_outcome_unknown", "storage_claim_lost", "PLUGIN_STATE_LEASE_LOST"];
const STOPPING = ["host_closed", "http_503"];
const WRITES = ["send", "inject", "schedule", "unschedule", "append", "lease", "create", "release"];

export const noExitUnasked = (events) => {
  const [killed, stopped] = ["kill", "stop"].map((type) => new Set(ofType(events, type).map(({ life }) => life)));
  return ofType(events, "exit")
    .filter(({ life, code }) => !killed.has(life) && !(stopped.has(life) && code === 0))
    .map(({ life, code }) => `${life} exited with ${code}${stopped.has(life) ? " as it stopped" : ", unasked"}.`);
};

/** Each call is answered rightly, or else a fault of that moment accounts for its very outcome. */
export const refusalsExplained = (events) => {
  const [outages, pauses] = [ofType(events, "outage"), longPauses(events)];
  const [killedAt, stoppedAt] = ["kill", "stop"].map(
    (type) => new Map(ofType(events, type).map(({ life, at }) => [life, at])),
  );
  const isExplained = ({ step, id, life, began, at, outcome, answer, code }) => {
    const span = { from: began, to: at };
    const isStopping = stoppedAt.get(life) <= at;
    if (outcome === "ok") return !["tool", "route"].includes(step) || answer.includes(id);
    if (outcome === "lost") return isStopping || killedAt.get(life) <= at;
    if (STOPPING.includes(code)) return isStopping;
    // A removal whose answer was lost finds nothing the second time.
    if (code === "cron_job_not_found") return step === "unschedule";
    const paused = during(pauses, span, RECOVERY_MS);
    if (code === "PLUGIN_STATE_LEASE_TIMEOUT") return paused.length > 0;
    const wasCutOff = during(outages, span, RECOVERY_MS).length > 0 || paused.some((pause) => pause.life === life);
    return STORE_AWAY.includes(code) && wasCutOff;
  };
  return ofType(events, "call")
    .filter((call) => !isExplained(call))
    .map(({ step, id, life, outcome, code, why, answer }) =>
      [`The ${step} of ${id} on ${life}: ${outcome}`, code, why ?? answer].filter(Boolean).join(", "),
    );
};

/** While the database is stopped, no write is acknowledged, and `/readyz` blames the store. */
export const outagesTold = (events) =>
  ofType(events, "outage").flatMap(({ mode, stoppedAt, startingAt }) => {
    const inside = events.filter(({ began, at }) => began >= stoppedAt && at <= startingAt);
    const probes = ofType(inside, "probe").filter(({ began }) => began >= stoppedAt + NOTICE_MS);
    return [
      ...(probes.length === 0 ? [`No /readyz was answered during a ${mode} stop.`] : []),
      ...probes
        .filter(({ code, why }) => code !== "http_503" || !why.includes('"storage"'))
        .map(
          ({ life, outcome, why, answer }) => `With no database, /readyz of ${life} gave ${why ?? answer ?? outcome}`,
        ),
      ...WRITES.flatMap((step) => acknowledged(inside, step)).map(
        ({ step, id, life }) => `With no database, ${life} acknowledged the ${step} of ${id}.`,
      ),
    ];
  });

/** With no help, and no restart after the last fault, all work is finished and every replica serves and hears. */
export const allRecover = (events, store) => {
  const exams = ofType(events, "exam");
  const [{ at: endedAt }] = ofType(events, "end");
  const owners = ownersOf(events).filter(({ from, to }) => from <= endedAt && endedAt <= to);
  const [leases, waits, heard] = [acknowledged(events, "lease"), acknowledged(events, "wait"), ofType(events, "heard")];
  return [
    ...unfinished(store),
    ...ofType(events, "outage")
      .filter(({ readyAt }) => !readyAt)
      .map(({ mode }) => `Not all were ready again after a ${mode} stop.`),
    ...(owners.length === 0 ? ["Nobody has the account at the end."] : []),
    ...exams.flatMap(({ id, life }) => [
      ...(leases.some((call) => call.id === id) ? [] : [`${life} cannot take the lease at the end.`]),
      ...(waits.some((call) => call.id === id && call.answer.status === "ok")
        ? []
        : [`${life} runs no turn at the end.`]),
      ...exams
        .filter((other) => !heard.some((event) => event.id === id && event.life === other.life))
        .map((other) => `The subscriber of ${other.life} did not hear of ${id}.`),
    ]),
  ];
};

/** For each kind of work, how many were dealt, and how many were carried through. */
export const workDone = (events, store) => {
  const ids = (step) => acknowledged(events, step).map(({ id }) => id);
  const answers = linesOf(store, "answer");
  const answered = answers.map(({ attempt }) => messageOf(attempt));
  const done = new Set([
    ...["tool", "route", "append", "lease", "release", "reload"].flatMap(ids),
    ...answered.filter((id) => kindOf(id) !== "abort"),
    ...answers.flatMap(({ notes }) => notes),
    ...store.results.filter(({ status }) => status === "aborted").map(({ id }) => id),
  ]);
  const dealt = groupedBy(ofType(events, "deal"), ({ id }) => kindOf(id));
  return [
    "tool",
    "route",
    "hot",
    "fresh",
    "abort",
    "note",
    "once",
    "every",
    "state",
    "lease",
    "worker",
    "reload",
    "chat",
  ].map((kind) => {
    const own = dealt.get(kind) ?? [];
    return { kind, dealt: own.length, done: own.filter(({ id }) => done.has(id)).length };
  });
};

/** Of each kind, a tenth of what was dealt, and at least one. */
export const enoughWork = (events, store) =>
  workDone(events, store)
    .filter(({ dealt, done }) => done < Math.max(1, dealt / 10))
    .map(({ kind, dealt, done }) => `Only ${done} of ${dealt} of the kind "${kind}" were carried through.`);
