import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs a program to its end. One that does not end unaided is killed, and its `status` is then "SIGKILL". */
export const run = async ([program, ...args]: string[], options = {}) => {
  const child = spawn(program, args, {
    timeout: 300_000,
    killSignal: "SIGKILL",
    ...options,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { status: code ?? signal, stdout, stderr };
};

/** The output of a program that has to succeed. */
export const outputOf = async (command: string[], options = {}) => {
  const { status, stdout, stderr } = await run(command, options);
  if (status !== 0) throw new Error(`${command.join(" ")} ended with ${status}.\n${stdout}${stderr}`);
  return stdout;
};
