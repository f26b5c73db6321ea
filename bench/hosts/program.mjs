import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

/** One of `bench/programs`, once it has sent its first message. It answers each later one, and ends when let go. */
export const startProgram = async (file, args, node, execArgv = []) => {
  const child = fork(join(import.meta.dirname, "../programs", file), args, { execPath: node, execArgv });
  const ended = once(child, "exit");
  const reply = async () => {
    const [message] = await Promise.race([once(child, "message"), ended]);
    if (typeof message !== "object" || message === null) throw new Error(`${[file, ...args].join(" ")} ended early.`);
    return message;
  };
  return {
    ...(await reply()),
    ask: (message = {}) => {
      child.send(message);
      return reply();
    },
    stop: () => {
      child.disconnect();
      return ended;
    },
  };
};

/** What each program answered, round by round. They take turns, so that a busy moment slows them alike. */
export const takeTurns = async (programs, rounds, warmUpRounds = 2) => {
  const answers = programs.map(() => []);
  for (let round = 0; round < warmUpRounds + rounds; round++) {
    for (const [index, program] of programs.entries()) answers[index].push(await program.ask());
  }
  return answers.map((all) => all.slice(warmUpRounds));
};
