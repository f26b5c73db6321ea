import { startProgram, takeTurns } from "../hosts/program.mjs";
import { median } from "./median.mjs";

const CALLERS = ["tapable", "tapableInEffect", "service", "serviceImported", "promise"];

/**
 * Microseconds for one call of ten async handlers, by each caller. Each has its own process, so that none pays for
 * another's garbage or async hooks.
 */
export const measureHooks = async ({ node, rounds }) => {
  console.error("Measuring hook calls");
  const callers = await Promise.all(CALLERS.map((name) => startProgram("hook-caller.mjs", [name], node)));
  const answers = await takeTurns(callers, rounds);
  await Promise.all(callers.map(({ stop }) => stop()));
  return Object.fromEntries(
    CALLERS.map((name, index) => [name, median(answers[index].map(({ microseconds }) => microseconds))]),
  );
};
