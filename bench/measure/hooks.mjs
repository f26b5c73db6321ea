import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { median } from "./median.mjs";

const CALLERS = ["tapable", "tapableInEffect", "service", "serviceImported", "promise"];
const WARM_UP_ROUNDS = 2;

const startCaller = async (name, node) => {
  const child = fork(join(import.meta.dirname, "../programs/hook-caller.mjs"), [name], { execPath: node });
  const ended = once(child, "exit");
  const reply = async () => {
    const [message] = await Promise.race([once(child, "message"), ended]);
    if (message?.name !== name) throw new Error(`The hook caller "${name}" ended early.`);
    return message;
  };
  await reply();
  return {
    name,
    times: [],
    round: async () => {
      child.send("round");
      return (await reply()).microseconds;
    },
    stop: () => {
      child.disconnect();
      return ended;
    },
  };
};

/**
 * Microseconds for one call of ten async handlers, by each caller. The callers take turns, so that a busy moment
 * slows them alike. Each has its own process, so that none pays for another's garbage or async hooks.
 */
export const measureHooks = async ({ node, rounds }) => {
  console.error("Measuring hook calls");
  const callers = await Promise.all(CALLERS.map((name) => startCaller(name, node)));
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const caller of callers) caller.times.push(await caller.round());
  }
  await Promise.all(callers.map(({ stop }) => stop()));
  return Object.fromEntries(callers.map(({ name, times }) => [name, median(times.slice(WARM_UP_ROUNDS))]));
};
