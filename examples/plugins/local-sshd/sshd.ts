/** One sshd for each folder, on Linux. It outlives the host, as a rented machine would. It is no sandbox. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const read = (path: string): Promise<string> => readFile(path, "utf8").catch(() => "");

/** Every session has this in its environment, and so has a program that outlives its session. */
const markOf = (folder: string): string => `LOCAL_SSHD_LEASE=${basename(folder)}`;

/** A stored process id may have been reused, so the sshd is known by its command line. */
const isListener = async (pid: number, folder: string): Promise<boolean> => {
  const line = await read(`/proc/${pid}/cmdline`);
  return /^\S*sshd/.test(line) && line.includes(`${basename(folder)}/sshd_config`);
};

const allPids = async (): Promise<number[]> => (await readdir("/proc")).map(Number).filter(Number.isInteger);

/** The sshd, all that was started through it, and their children. */
const processesOf = async (folder: string): Promise<number[]> => {
  const parents = new Map<number, number>();
  const found = new Set<number>();
  for (const pid of await allPids()) {
    parents.set(pid, Number(/^PPid:\s*(\d+)/m.exec(await read(`/proc/${pid}/status`))?.[1]));
    const isMarked = (await read(`/proc/${pid}/environ`)).split("\0").includes(markOf(folder));
    if (isMarked || (await isListener(pid, folder))) found.add(pid);
  }
  for (const pid of found) for (const [child, parent] of parents) if (parent === pid) found.add(child);
  return [...found];
};

export const isRunning = async (folder: string): Promise<boolean> => {
  for (const pid of await allPids()) if (await isListener(pid, folder)) return true;
  return false;
};

const freePort = async (): Promise<number> => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
};

const launch = async (sshd: string, folder: string): Promise<void> => {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const key of ["host", "client"]) {
    await promisify(execFile)("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", join(folder, key)]);
  }
  const path = (name: string): string => JSON.stringify(join(folder, name));
  const config = [
    `ListenAddress 127.0.0.1:${await freePort()}`,
    `HostKey ${path("host")}`,
    `PidFile ${path("pid")}`,
    `AuthorizedKeysFile ${path("client.pub").replaceAll("%", "%%")}`,
    `SetEnv ${markOf(folder)}`,
    "AuthenticationMethods publickey",
    "DisableForwarding yes",
    "StrictModes no",
  ];
  await writeFile(join(folder, "sshd_config"), `${config.join("\n")}\n`);
  // Root's sshd needs this folder, which is otherwise made by the system's own service.
  if (process.getuid?.() === 0) await mkdir("/run/sshd", { recursive: true, mode: 0o755 });
  const flags = ["-D", "-f", join(folder, "sshd_config"), "-E", join(folder, "log")];
  const child = spawn(sshd, flags, { detached: true, stdio: "ignore" });
  await once(child, "spawn");
  child.unref();
};

const adoptOrLaunch = async (sshd: string, folder: string): Promise<number> => {
  if (!(await isRunning(folder))) await launch(sshd, folder);
  while (!existsSync(join(folder, "pid"))) {
    await sleep(20);
    if (!(await isRunning(folder))) throw new Error(`sshd ended: ${await read(join(folder, "log"))}`);
  }
  return Number(/:(\d+)/.exec(await read(join(folder, "sshd_config")))?.[1]);
};

const starting = new Map<string, Promise<number>>();

/** Gives the port of the folder's sshd, once that is listened on. Calls that overlap share one start. */
export const start = (sshd: string, folder: string): Promise<number> => {
  const port = starting.get(folder) ?? adoptOrLaunch(sshd, folder).finally(() => starting.delete(folder));
  starting.set(folder, port);
  return port;
};

export const stop = async (folder: string): Promise<void> => {
  for (let pids = await processesOf(folder); pids.length > 0; pids = await processesOf(folder)) {
    for (const pid of pids) {
      try {
        process.kill(pid, "SIGKILL");
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
      }
    }
    await sleep(20);
  }
};
