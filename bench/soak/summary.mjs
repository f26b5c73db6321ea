// A run's figures, as Markdown.
import { median } from "../measure/median.mjs";
import { number, table, verdict } from "../report.mjs";
import { ownersOf } from "./checks/exclusive.mjs";
import { groupedBy, ofType } from "./checks/facts.mjs";
import { trendsOf } from "./checks/flat.mjs";
import { workDone } from "./checks/service.mjs";

const SHOWN_OF_A_CHECK = 5;

const tally = (items, nameOf) =>
  [...groupedBy(items, nameOf)].map(([name, all]) => `${name} ${all.length}`).join(", ") || "none";

const countsOf = (events, store) => {
  const count = (type) => ofType(events, type).length;
  return [
    ["Kills", count("kill")],
    ["Clean restarts", count("stop") - count("exam")],
    ["Pauses", count("pause")],
    ["Stops of the database", tally(ofType(events, "outage"), ({ mode }) => mode)],
    ["Calls", tally(ofType(events, "call"), ({ outcome, code }) => code ?? outcome)],
    ["Submitted turns", tally(store.results, ({ status, code }) => code ?? status)],
    ["Cron runs", tally(store.runs, ({ status, code }) => code ?? status)],
    ["Stored messages", store.sessions.reduce((sum, { lines }) => sum + lines.length, 0)],
    ["Ends of turns that subscribers heard", count("heard")],
    ["Connections of the account", count("connected")],
  ];
};

const timesOf = (events, store) => {
  const owners = ownersOf(events).sort((a, b) => a.from - b.from);
  const killedAt = new Map(ofType(events, "kill").map(({ life, at }) => [life, at]));
  const lifeOf = new Map(ofType(events, "model").map(({ id, life }) => [id, life]));
  const untilNextOwner = (faults) =>
    faults
      .filter(({ life, at }) => owners.some((owner) => owner.life === life && owner.from <= at && at <= owner.to))
      .map(({ at, to = Infinity }) => owners.find(({ from }) => from > at && from < to)?.from - at);
  const times = {
    "A gateway's start, until it is ready": ofType(events, "ready").map(({ began, at }) => at - began),
    "From the kill of the account's owner to the next owner": untilNextOwner(ofType(events, "kill")),
    "From its pause to the next owner": untilNextOwner(ofType(events, "pause")),
    "From a kill to the result of a turn that it cut": store.results
      .filter(({ code }) => code === "turn_interrupted")
      .map(({ id, endedAt }) => endedAt - killedAt.get(lifeOf.get(id))),
    "From the database's return until all are ready": ofType(events, "outage").map(({ to, readyAt }) => readyAt - to),
  };
  return Object.entries(times)
    .map(([label, all]) => [label, all.filter((ms) => ms >= 0)])
    .filter(([, all]) => all.length > 0)
    .map(([label, all]) => [label, all.length, `${number(median(all))} ms`, `${number(Math.max(...all))} ms`]);
};

const trendRow = ({ label, most, fifths, growth, isFlat }) => [
  label,
  ...[...fifths, growth].map(number),
  isFlat === undefined ? "too short a run to judge" : verdict(`at most ${most}`, isFlat),
];

export const summaryOf = (events, store, violations) => {
  const seconds = (ofType(events, "calm")[0].at - ofType(events, "begin")[0].at) / 1000;
  const trends = trendsOf(events).map(trendRow);
  const work = workDone(events, store).map(({ kind, dealt, done }) => [kind, dealt, done]);
  const fifths = ["1st", "2nd", "3rd", "4th", "5th"];
  return [
    table(`${Math.round(seconds)} s of load and faults`, ["", "Count"], countsOf(events, store)),
    table("Work", ["Kind", "Dealt", "Carried through"], work),
    table("Recovery", ["", "Times", "Median", "Longest"], timesOf(events, store)),
    ...(trends.length > 0
      ? [table("The gateway that was spared, in each fifth of the run", ["", ...fifths, "5th − 2nd", "Flat"], trends)]
      : []),
    `\nViolations: ${tally(violations, ({ check }) => check)}.`,
    ...[...groupedBy(violations, ({ check }) => check).values()]
      .flatMap((own) => own.slice(0, SHOWN_OF_A_CHECK))
      .map(({ check, message }) => `- ${check}: ${message}`),
  ].join("\n");
};
