import { median } from "./median.mjs";

const timeHelp = async ({ name, run }) => {
  const began = performance.now();
  const help = run("--help");
  const status = await help.ended;
  if (status !== 0) throw new Error(`--help on ${name} ended with ${status}.\n${help.lastOutput()}`);
  return performance.now() - began;
};

/** The first run only fills caches. */
export const measureHelp = async (workspace, { runs }) => {
  await timeHelp(workspace);
  const times = [];
  while (times.length < runs) times.push(await timeHelp(workspace));
  return { help: median(times) };
};
