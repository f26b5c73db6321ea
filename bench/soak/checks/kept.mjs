// Nothing that was acknowledged is lost, and nothing is done twice.
import { messageOf, readAnswer } from "../marks.mjs";
import { acknowledged, groupedBy, linesOf, ofType, overlaps, recurs, repeated } from "./facts.mjs";

const idsOf = (items) => new Set(items.map(({ id }) => id));

/** An acknowledged message has a result, and is in its transcript unless it was aborted first. */
export const messagesKept = (events, store) => {
  const results = new Map(store.results.map((result) => [result.id, result]));
  const said = idsOf(linesOf(store, "said"));
  const aborted = idsOf(events.filter(({ step }) => step === "abort"));
  return [
    ...[...idsOf(acknowledged(events, "send"))].flatMap((id) => {
      const { status, code } = results.get(id) ?? {};
      if (!status) return [`${id} was acknowledged, and has no result.`];
      if (status === "aborted") return aborted.has(id) ? [] : [`${id} was aborted, and nobody asked for that.`];
      return said.has(id) ? [] : [`${id} was acknowledged, and is in no transcript. It ended with ${code ?? status}.`];
    }),
    ...store.sessions
      .filter(({ lines, messageCount }) => lines.length !== messageCount)
      .map(({ key, lines, messageCount }) => `${key} counts ${messageCount} messages, and has ${lines.length}.`),
  ];
};

/** An answer that anyone was told of, in any way, is in a transcript. A result that was told as good is stored as good. */
export const answersKept = (events, store) => {
  const stored = new Set(linesOf(store, "answer").map(({ attempt }) => attempt));
  const good = store.results.filter(({ status }) => status === "ok");
  const goodIds = idsOf(good);
  const waited = acknowledged(events, "wait")
    .filter(({ answer }) => answer.status === "ok")
    .map(({ id, answer }) => ({ id, text: answer.terminalReply.text }));
  const told = {
    "agent.wait": waited,
    "an event": ofType(events, "heard"),
    "the chat": ofType(events, "reply").filter(({ isError }) => !isError),
    "its result": good,
    "its run": store.runs.filter(({ status }) => status === "ok"),
  };
  return [
    ...Object.entries(told).flatMap(([how, answers]) =>
      answers
        .filter(({ text }) => !stored.has(readAnswer(text ?? "")))
        .map(({ id, text }) => `The answer to ${id} is in no transcript, though ${how} gave it: ${text}`),
    ),
    ...waited
      .filter(({ id }) => !goodIds.has(id))
      .map(({ id }) => `${id} was told to have ended well, and is not stored so.`),
  ];
};

export const messagesOnce = (events, store) => {
  const single = (ids) => ids.filter((id) => !recurs(id));
  const attempts = new Set(ofType(events, "model").map(({ attempt }) => attempt));
  const replies = ofType(events, "reply").filter(({ isError }) => !isError);
  return [
    ...repeated(single(linesOf(store, "said").map(({ id }) => id))).map((id) => `${id} is stored twice.`),
    ...["call", "result", "answer"].flatMap((kind) =>
      repeated(linesOf(store, kind).map(({ attempt }) => attempt)).map(
        (one) => `The ${kind} of ${one} is stored twice.`,
      ),
    ),
    ...repeated(single([...attempts].map(messageOf))).map((id) => `${id} was taken to the model twice.`),
    ...repeated(replies.map(({ id }) => id)).map((id) => `${id} was answered twice in the chat.`),
    ...repeated(ofType(events, "heard").map(({ id, life }) => `${life} told the end of ${id}`)).map(
      (it) => `${it} twice.`,
    ),
  ];
};

/** An injection is in one completed turn, or it still waits and no turn that was sent after it has completed. */
export const injectionsOnce = (events, store) => {
  const answers = linesOf(store, "answer");
  const used = answers.flatMap(({ notes }) => notes);
  const waiting = store.sessions.flatMap(({ notes }) => notes);
  const [usedIds, waitingIds] = [new Set(used), new Set(waiting)];
  const dealtAt = new Map(ofType(events, "deal").map(({ id, at }) => [id, at]));
  return [
    ...repeated([...used, ...waiting]).map((id) => `${id} was used by a completed turn, and again or still waits.`),
    ...acknowledged(events, "inject")
      .filter(({ id, answer }) => answer.enqueued && !usedIds.has(id))
      .flatMap(({ id, at, session }) => {
        if (!waitingIds.has(id)) return [`${id} was acknowledged, and neither waits nor was used.`];
        const later = answers.find((line) => line.session === session && dealtAt.get(messageOf(line.attempt)) > at);
        return later ? [`${id} still waits, though ${later.attempt} came after it.`] : [];
      }),
  ];
};

/** A one-shot job has one run. A recurring one has at most one for each of its times, and stays until it is removed. */
export const jobsOnce = (events, store) => {
  const runs = groupedBy(store.runs, ({ id }) => id);
  const jobs = idsOf(store.jobs);
  const said = groupedBy(linesOf(store, "said"), ({ id }) => id);
  const removing = idsOf(events.filter(({ step }) => step === "unschedule"));
  const scheduled = new Map(acknowledged(events, "schedule").map(({ id, answer }) => [id, answer.schedule]));
  return [
    ...[...scheduled.keys()]
      .filter((id) => (recurs(id) ? !jobs.has(id) && !removing.has(id) : !runs.has(id)))
      .map((id) => `${id} was acknowledged, and ${recurs(id) ? "is gone" : "never ran"}.`),
    ...acknowledged(events, "unschedule")
      .filter(({ id }) => jobs.has(id))
      .map(({ id }) => `${id} was removed, and is still there.`),
    ...[...runs].flatMap(([id, own]) => {
      const times = own.map(({ from }) => (recurs(id) ? Math.floor(from / scheduled.get(id)?.everyMs) : 0));
      return repeated(times).length > 0 || overlaps(own).length > 0
        ? [`${id} ran twice for one time, or at once.`]
        : [];
    }),
    ...[...said]
      .filter(([id, lines]) => scheduled.has(id) && lines.length > (runs.get(id)?.length ?? 0))
      .map(([id]) => `${id} has more turns than runs.`),
  ];
};

/** Writers append to shared lists, so one that overwrites another's change loses an id. */
export const stateKept = (events, { appended }) => {
  const stored = new Set(appended);
  return [
    ...acknowledged(events, "append")
      .filter(({ id }) => !stored.has(id))
      .map(({ id }) => `${id} was acknowledged, and is not stored.`),
    ...events
      .filter(({ step, id, code }) => step === "append" && code === "storage_unavailable" && stored.has(id))
      .map(({ id }) => `${id} was said not to have happened, and is stored.`),
    ...repeated(appended).map((id) => `${id} is stored twice.`),
  ];
};

/** The work that the gateways still owe. */
export const unfinished = ({ inbox, jobs, openRuns, workers }) => [
  ...inbox.map((id) => `The turn ${id} has not ended.`),
  ...jobs.filter(({ kind, dueAt }) => kind === "at" && dueAt).map(({ id }) => `The job ${id} has not run.`),
  ...openRuns.map((id) => `A run of ${id} has not ended.`),
  ...workers
    .filter(({ state }) => !["ready", "destroyed"].includes(state))
    .map(({ id, state }) => `${id} is ${state}.`),
];
