import { startProgram, takeTurns } from "../hosts/program.mjs";
import { median } from "./median.mjs";

const SUBJECTS = ["fastify", "fastifyWithSchema", "entry", "folder"];

/** The milliseconds in which each subject opens, answers one call and closes, once it is warm. */
export const measureTestHost = async ({ node, rounds }) => {
  console.error("Measuring test hosts");
  const programs = await Promise.all(SUBJECTS.map((name) => startProgram("test-host.mjs", [name], node)));
  const answers = await takeTurns(programs, rounds, 8);
  await Promise.all(programs.map(({ stop }) => stop()));
  return Object.fromEntries(SUBJECTS.map((name, index) => [name, median(answers[index].map(({ ms }) => ms))]));
};
