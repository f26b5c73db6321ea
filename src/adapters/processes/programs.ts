import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { Processes } from "../../services/ports/processes.js";
import { type ProcessGroup, startGroup } from "../mcp/client/process-group.js";

const orFail = <A>(work: () => Promise<A>): Effect.Effect<A, Error> =>
  Effect.tryPromise({ try: work, catch: (error) => error as Error });

/** How to know what a program has started. Only a system with `/proc` tells of that. */
interface Lineage {
  /** A variable of this run alone. It is inherited, so it still tells once a process has lost its parent. */
  readonly mark: string;
  readonly startedAt: number;
}

const statOf = (pid: number): { readonly parent: number; readonly startedAt: number } | undefined => {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")")).split(" ");
    return { parent: Number(fields[2]), startedAt: Number(fields[20]) };
  } catch {
    return undefined;
  }
};

/** Agents' programs often start their commands in groups of their own, and leave some in the background. */
const descendantsOf = async (
  root: number | undefined,
  { mark, startedAt }: Lineage,
): Promise<ReadonlyArray<number>> => {
  const younger = (await readdir("/proc").catch(() => [])).map(Number).flatMap((pid) => {
    const stat = pid ? statOf(pid) : undefined;
    return stat && stat.startedAt >= startedAt ? { pid, ...stat } : [];
  });
  const found = new Set(root ? [root] : []);
  for (const { pid } of younger) {
    if ((await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "")).includes(`${mark}=`)) found.add(pid);
  }
  for (const one of found) for (const { pid, parent } of younger) if (parent === one) found.add(pid);
  return [...found].filter((pid) => pid !== root);
};

const signalAll = (pids: ReadonlyArray<number>, signal: NodeJS.Signals): void => {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
};

const stopAll = async ({ child, stop }: ProcessGroup, lineage: Lineage | undefined): Promise<void> => {
  const isRunning = child.exitCode === null && child.signalCode === null;
  const descendants = lineage ? await descendantsOf(isRunning ? child.pid : undefined, lineage) : [];
  if (child.pid) child.kill("SIGTERM");
  signalAll(descendants, "SIGTERM");
  await stop();
  signalAll(descendants, "SIGKILL");
};

export const stream: Processes["Type"]["stream"] = ({ command, args, cwd, env, input, onOutput }) =>
  Effect.acquireUseRelease(
    Effect.try({
      try: () => {
        const mark = `CHELA_RUN_${randomBytes(12).toString("hex")}`;
        const group = startGroup(command, args, { cwd, env: { ...env, [mark]: "1" } });
        const { child } = group;
        const startedAt = child.pid && statOf(child.pid)?.startedAt;
        // Not `close`: something that the program has left running may hold the pipes. Stopping reads them to their end.
        const exited = once(child, "exit");
        exited.catch(() => {});
        for (const name of ["stdout", "stderr"] as const) {
          child[name].setEncoding("utf8").on("data", (text: string) => onOutput(name, text));
        }
        // A program need not read its input.
        child.stdin.on("error", () => {}).end(input);
        return { ...group, exited, lineage: startedAt ? { mark, startedAt } : undefined };
      },
      catch: (error) => error as Error,
    }),
    ({ exited }) =>
      Effect.map(
        orFail(() => exited),
        ([code, signal]) => ({ code, signal }),
      ),
    (group) => Effect.promise(() => stopAll(group, group.lineage)),
  );

export const stage: Processes["Type"]["stage"] = Effect.fnUntraced(function* (name, content, parent = tmpdir()) {
  const folder = yield* Effect.acquireRelease(
    orFail(() => mkdtemp(join(parent, ".chela-cli-"))),
    (made) => Effect.ignore(orFail(() => rm(made, { recursive: true, force: true }))),
  );
  const path = join(folder, name);
  const data = "text" in content ? content.text : Buffer.from(content.base64, "base64");
  yield* orFail(() => writeFile(path, data, { mode: 0o600 }));
  return path;
}, Effect.uninterruptible);
