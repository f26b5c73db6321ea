// Outlives the runner, even one that is killed, to clean up its folder. Each line of input lists the live process groups.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const attempt = (step) => {
  try {
    return step();
  } catch {
    // It is gone already.
  }
};

const home = process.argv[2];
let groups = [];
for await (const line of createInterface({ input: process.stdin })) groups = JSON.parse(line);
for (const pid of groups) attempt(() => process.kill(-pid, "SIGKILL"));

// The server may be starting yet, so it is looked for until the folder has stayed quiet for a second.
for (let looks = 0, quiet = 0; quiet < 10 && looks < 300; looks++, quiet++) {
  for (const name of readdirSync(home)) {
    attempt(() => {
      const pid = Number.parseInt(readFileSync(join(home, name, "data", "postmaster.pid"), "utf8"), 10);
      quiet = 0;
      if (pid > 0) process.kill(pid, "SIGQUIT");
    });
  }
  await sleep(100);
}
rmSync(home, { recursive: true, force: true, maxRetries: 5 });
