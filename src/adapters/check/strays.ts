/** Finds the processes of one check by a variable that they inherit, since a detached one has left the process group. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** Its value is the check's scratch folder. */
export const MARK = "CHELA_CHECK";

export interface Stray {
  readonly pid: number;
  readonly command: string;
}

/** Nothing for a process that has just ended, or is another user's. */
const about = (pid: string, file: string): ReadonlyArray<string> => {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
  } catch {
    return [];
  }
};

/** A process's id in each PID namespace, from that of `/proc` inwards. */
const idsOf = (pid: string): ReadonlyArray<string> =>
  /^NSpid:\s*(.+)$/m.exec(about(pid, "status").join(""))?.[1]?.split("\t") ?? [pid];

/** `/proc` may be that of an outer namespace, whose ids would mean other processes here. */
const fromProc = (mark: string): ReadonlyArray<Stray> =>
  readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && about(pid, "environ").includes(mark))
    .map((pid) => ({
      pid: Number(idsOf(pid)[idsOf("self").length - 1]),
      command: about(pid, "cmdline").join(" ").trim(),
    }))
    .filter(({ pid }) => pid > 0);

/** `ps` gives the command and its variables as one text, so only the program's name is taken. */
const fromPs = (mark: string): ReadonlyArray<Stray> =>
  execFileSync("/bin/ps", ["axeww", "-o", "pid=,command="], { env: {}, encoding: "utf8", maxBuffer: 2 ** 28 })
    .split("\n")
    .filter((line) => line.includes(mark))
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, command = ""]) => ({ pid: Number(pid), command }));

export const straysOf = (scratch: string): ReadonlyArray<Stray> =>
  process.platform === "win32"
    ? []
    : (process.platform === "linux" ? fromProc : fromPs)(`${MARK}=${scratch}`).filter(({ pid }) => pid !== process.pid);
