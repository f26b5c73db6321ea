import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { atMost } from "./link.js";

/** How long a program has between the end of its input and SIGTERM, and between that and SIGKILL. */
const INPUT_GRACE_MS = 500;
const SIGNAL_GRACE_MS = 1_000;
const POLL_MS = 20;

const HAS_GROUPS = process.platform !== "win32";

/** Tells whether anyone was there. */
const signal = (leader: number, name: NodeJS.Signals | 0): boolean => {
  try {
    return process.kill(HAS_GROUPS ? -leader : leader, name);
  } catch {
    return false;
  }
};

/** A group of its own does not hear the terminal's signals, so it is killed if this process exits with it open. */
const leaders = new Set<number>();
const killAll = (): void => {
  for (const leader of leaders) signal(leader, "SIGKILL");
};

/**
 * A signal that ends this process runs no exit handler, and a library must not listen for signals. So a shell waits
 * beside each group for the end of a pipe that only this process holds, and then stops the group.
 */
const guard = (leader: number): ChildProcess =>
  spawn("/bin/sh", ["-c", 'read _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"', String(leader)], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => {});

export interface ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  /** Settles when the program has ended and all its output is read. */
  readonly closed: Promise<unknown>;
  /** Ends the program and all that it started, as gently as they allow. */
  readonly stop: () => Promise<void>;
}

/** Starts a program, without a shell, as the leader of a new process group. */
export const startGroup = (
  command: string,
  args: ReadonlyArray<string>,
  options: { readonly cwd: string | undefined; readonly env: NodeJS.ProcessEnv },
): ProcessGroup => {
  const child = spawn(command, args, { ...options, detached: HAS_GROUPS, windowsHide: true });
  const closed = new Promise((resolve) => child.once("close", resolve));
  const { pid } = child;
  if (pid === undefined) return { child, closed, stop: async () => {} };
  if (leaders.size === 0) process.on("exit", killAll);
  leaders.add(pid);
  const guardian = HAS_GROUPS ? guard(pid) : undefined;

  const stop = async (): Promise<void> => {
    child.stdin.end();
    await atMost(INPUT_GRACE_MS, closed);
    let alive = signal(pid, "SIGTERM");
    for (let waited = 0; alive && waited < SIGNAL_GRACE_MS; waited += POLL_MS) {
      await sleep(POLL_MS);
      alive = signal(pid, 0);
    }
    if (alive && signal(pid, "SIGKILL")) await atMost(SIGNAL_GRACE_MS, closed);
    // A process that left the group may still hold the pipes.
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    guardian?.kill("SIGKILL");
    leaders.delete(pid);
    if (leaders.size === 0) process.off("exit", killAll);
  };
  return { child, closed, stop };
};
