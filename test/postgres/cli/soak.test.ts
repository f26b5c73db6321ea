import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, inject, it, onTestFinished } from "vitest";

/** All that the run makes is in `folder`, which the database's user must be able to enter. */
const soak = (...args: string[]) => {
  const folder = mkdtempSync(join(tmpdir(), "soak-"));
  chmodSync(folder, 0o755);
  const child = spawn(process.execPath, ["bench/soak.mjs", "--cli", inject("cli"), "--seed", "1", ...args], {
    env: { ...process.env, TMPDIR: folder },
  });
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  onTestFinished(async ({ task }) => {
    child.kill();
    await ended;
    if (task.result?.state !== "fail") rmSync(folder, { recursive: true });
  });
  return { folder, child, ended };
};

/** The database's processes have the folder in their environment, and so have the gateways and the runner's own. */
const processesOf = (folder: string) =>
  readdirSync("/proc")
    .filter(Number)
    .flatMap((pid) => {
      try {
        const [env, command] = ["environ", "cmdline"].map((file) => readFileSync(`/proc/${pid}/${file}`, "utf8"));
        return `${env}${command}`.includes(folder) ? [command] : [];
      } catch {
        return [];
      }
    });

it.each(["sqlite", "postgres"])("finds no violation in a short run on %s", { timeout: 400_000 }, async (store) => {
  const { folder, ended } = soak("--store", store, "--seconds", "25", "--kills", "4");
  const [[code], report, errors] = await ended;
  expect(report + errors).toContain("Violations: none.");
  expect(report).toContain("| Kills | 4 |");
  expect(code).toBe(0);
  expect(readdirSync(folder)).toEqual([]);
});

it.each(["SIGTERM", "SIGKILL"] as const)("leaves no process and no folder after %s", async (signal) => {
  const { folder, child, ended } = soak("--store", "postgres");
  await expect.poll(() => processesOf(folder).filter((command) => command.includes("gateway"))).toHaveLength(3);
  child.kill(signal);
  await ended;
  await expect.poll(() => [...processesOf(folder), ...readdirSync(folder)]).toEqual([]);
});
