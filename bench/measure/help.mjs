import { inTurns } from "./in-turns.mjs";
import { median } from "./median.mjs";

const timeHelp = async ({ name, run }) => {
  const began = performance.now();
  const help = run("--help");
  const status = await help.ended;
  if (status !== 0) throw new Error(`--help on ${name} ended with ${status}.\n${help.lastOutput()}`);
  return performance.now() - began;
};

/** The first run only fills caches. */
export const measureHelp = async (workspaces, { runs }) =>
  (await inTurns(workspaces, runs + 1, timeHelp)).map((times) => ({ help: median(times.slice(1)) }));
