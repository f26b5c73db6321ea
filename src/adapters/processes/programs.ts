import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import type { Processes } from "../../services/ports/processes.js";
import { type ProcessGroup, startGroup } from "../mcp/client/process-group.js";

const orFail = <A>(work: () => Promise<A>): Effect.Effect<A, Error> =>
  Effect.tryPromise({ try: work, catch: (error) => error as Error });

/** Agents' programs often start their commands in groups of their own. Only a system with `/proc` tells of those. */
const descendantsOf = async (root: number): Promise<ReadonlyArray<number>> => {
  const children = new Map<number, number[]>();
  for (const pid of (await readdir("/proc").catch(() => [])).map(Number).filter(Boolean)) {
    const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => "");
    const parent = Number(stat.slice(stat.lastIndexOf(")")).split(" ")[2]);
    children.set(parent, [...(children.get(parent) ?? []), pid]);
  }
  const found = new Set(children.get(root));
  for (const pid of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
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

const stopAll = async ({ child, stop }: ProcessGroup): Promise<void> => {
  const isRunning = child.exitCode === null && child.signalCode === null;
  const descendants = isRunning && child.pid ? await descendantsOf(child.pid) : [];
  if (child.pid) child.kill("SIGTERM");
  signalAll(descendants, "SIGTERM");
  await stop();
  signalAll(descendants, "SIGKILL");
};

export const stream: Processes["Type"]["stream"] = ({ command, args, cwd, env, input, onOutput }) =>
  Effect.acquireUseRelease(
    Effect.try({
      try: () => {
        const group = startGroup(command, args, { cwd, env });
        const { child } = group;
        // Not `close`: something that the program has left running may hold the pipes. Stopping reads them to their end.
        const exited = once(child, "exit");
        exited.catch(() => {});
        for (const name of ["stdout", "stderr"] as const) {
          child[name].setEncoding("utf8").on("data", (text: string) => onOutput(name, text));
        }
        // A program need not read its input.
        child.stdin.on("error", () => {}).end(input);
        return { ...group, exited };
      },
      catch: (error) => error as Error,
    }),
    ({ exited }) =>
      Effect.map(
        orFail(() => exited),
        ([code, signal]) => ({ code, signal }),
      ),
    (group) => Effect.promise(() => stopAll(group)),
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
