import { spawn } from "node:child_process";
import { once } from "node:events";

const LIFETIME_MS = 30 * 60_000;
const GRACE_MS = 30_000;

/** Starts a program as the leader of a process group, so that nothing it starts outlives it or this run. */
export const launch = (program, args, { onOutput, ...options }) => {
  const limit = { timeout: LIFETIME_MS, killSignal: "SIGKILL" };
  const child = spawn(program, args, { ...limit, ...options, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const killGroup = () => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing was left of it.
    }
  };
  process.prependListener("exit", killGroup);

  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-4000);
      onOutput?.(text);
    });
  }
  const ended = once(child, "exit").then(([code, signal]) => {
    process.off("exit", killGroup);
    killGroup();
    return code ?? signal;
  });

  return {
    pid: child.pid,
    stdout: child.stdout,
    /** Resolves with the exit code, or the signal. */
    ended,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    lastOutput: () => output,
    stop: async () => {
      const timer = setTimeout(killGroup, GRACE_MS);
      child.kill("SIGTERM");
      await ended;
      clearTimeout(timer);
    },
  };
};
