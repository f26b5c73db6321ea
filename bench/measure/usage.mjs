// What a process and all its descendants use, from /proc. See proc_pid_stat(5).
import { readdirSync, readFileSync } from "node:fs";

/** /proc counts CPU time in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;

const readProcess = (pid) => {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    const number = (key) => Number(status.match(`\n${key}:\\s+(\\d+)`)?.[1] ?? 0);
    // After the name in brackets: user and system time, its own and that of the children it has waited for.
    const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11, 15);
    const cpuMs = ticks.reduce((sum, field) => sum + Number(field) * TICK_MS, 0);
    return [{ pid: Number(pid), parent: number("PPid"), cpuMs, residentMb: number("VmRSS") / 1024 }];
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return [];
    throw error;
  }
};

export const usageOfTree = (rootPid) => {
  const all = readdirSync("/proc").filter(Number).flatMap(readProcess);
  const total = (key, node) =>
    all.filter(({ parent }) => parent === node.pid).reduce((sum, child) => sum + total(key, child), node[key]);
  const root = all.find(({ pid }) => pid === rootPid);
  if (!root) throw new Error("The host ended while it was being measured.");
  return { cpuMs: total("cpuMs", root), residentMb: total("residentMb", root) };
};
