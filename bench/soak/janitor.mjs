// A process that outlives the runner, even one that is killed. Each line of its input lists all that is left to clean up.
import { readFileSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const attempt = (step) => {
  try {
    return step();
  } catch {
    // It is gone already.
  }
};

let left = {};
for await (const line of createInterface({ input: process.stdin })) left = JSON.parse(line);

const { groups = [], folders = [], serverPidFile } = left;
for (const pid of groups) attempt(() => process.kill(-pid, "SIGKILL"));
const serverPid = () => attempt(() => Number.parseInt(readFileSync(serverPidFile, "utf8"), 10));
if (serverPid()) attempt(() => process.kill(serverPid(), "SIGQUIT"));
for (let looks = 0; serverPid() && looks < 100; looks++) await sleep(100);
for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
