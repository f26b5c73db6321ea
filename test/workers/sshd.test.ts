import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { isRunning, stop } from "../../examples/plugins/local-sshd/sshd.js";
import { refusal, startHost } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { config, leasesIn, PATH } from "./example.js";
import { cloud, pluginOf } from "./support.js";

const portOf = (folder: string) => Number(/:(\d+)/.exec(readFileSync(join(folder, "sshd_config"), "utf8"))?.[1]);

const leased = async () => {
  const stateDir = join(scratch(), "odd %d state");
  const folders = leasesIn(stateDir);
  const start = () => startHost({ config, stateDir, env: { PATH } });
  const host = await start();
  const { id } = await host.workers.create("local", "k");
  return { host, start, id, folders, folder: folders()[0] as string };
};

/** A second provider in front of the example's sshd, whose key comes from the generic resolver. */
const fronted = async (folder: string, { ssh = {}, key = "client", env = {} }: any = {}) => {
  const text = (name: string) => readFileSync(join(folder, name), "utf8").trim();
  const keyRef = { source: "env", provider: "default", id: "IDENTITY" };
  const endpoint = {
    host: "127.0.0.1",
    port: portOf(folder),
    user: userInfo().username,
    hostKey: text("host.pub"),
    keyRef,
  };
  const { provider } = cloud({ provision: async () => ({ leaseId: "l", ssh: { ...endpoint, ...ssh } }) });
  const host = await startHost({
    plugins: [pluginOf(provider)],
    config: { cloudWorkers: { profiles: { dev: { provider: "cloud" } } } },
    env: { PATH, IDENTITY: text(key).replaceAll("\n", "\r\n"), ...env },
    logLevel: "debug",
  });
  const { id } = await host.workers.create("dev", "k");
  return { host, text, exec: (command: string[], options = {}) => host.workers.exec(id, command, options) };
};

describe("the example provider", () => {
  it("leases an sshd that outlives its host, runs commands there, and releases it", async () => {
    const { host, start, id, folder, folders } = await leased();
    const port = portOf(folder);
    await host.close();
    const { workers } = await start();
    expect(await workers.create("local", "k")).toMatchObject({ id, state: "ready" });

    const words = ["a b", "it's", "$HOME", "; exit 9", "", "-o", "\n"];
    expect((await workers.exec(id, ["printf", "[%s]", ...words])).stdout).toBe(
      words.map((word) => `[${word}]`).join(""),
    );
    const script = "cat; echo Host key verification failed. >&2; exit 255";
    expect(await workers.exec(id, ["sh", "-c", script], { input: "in" })).toEqual({
      exitCode: 255,
      stdout: "in",
      stderr: expect.stringContaining("Host key verification failed.\n"),
    });

    const daemon = (await workers.exec(id, ["sh", "-c", "sleep 600 >/dev/null 2>&1 & printf $!"])).stdout;
    const commandLine = () => readFile(`/proc/${daemon}/cmdline`, "utf8").catch(() => "");
    await expect.poll(commandLine).toContain("sleep");

    expect((await workers.destroy(id)).state).toBe("destroyed");
    expect(await commandLine()).toBe("");
    expect([folders(), await isRunning(folder)]).toEqual([[], false]);
    expect((await once(connect(port, "127.0.0.1"), "error"))[0].code).toBe("ECONNREFUSED");
  });

  it("has its worker orphaned by the next host if the sshd has died, and refuses a bad profile", async () => {
    const { host, start, folder, folders, id } = await leased();
    await host.close();
    await stop(folder);
    const { workers } = await start();
    await expect.poll(workers.list, { timeout: 10_000 }).toMatchObject([{ state: "orphaned" }]);
    await workers.destroy(id);
    expect((await refusal(workers.create("bad", "b"))).code).toBe("worker_profile_invalid");
    expect(folders()).toEqual([]);
  });
});

describe("exec", () => {
  it("signs in with key material that reaches no store, log or command line, and leaves no file", async () => {
    const { folder } = await leased();
    const real = execFileSync("sh", ["-c", "command -v ssh"], { encoding: "utf8" }).trim();
    const bin = scratch({ ssh: `#!/bin/sh\nprintf '%s\\n' "$@" "$(export -p)" > "$0.seen"\nexec ${real} "$@"\n` });
    chmodSync(join(bin, "ssh"), 0o755);
    const { host, exec, text } = await fronted(folder, { env: { PATH: `${bin}:${PATH}`, SSH_AUTH_SOCK: "/agent" } });
    const temporary = scratch();
    vi.stubEnv("TMPDIR", temporary);
    onTestFinished(() => void vi.unstubAllEnvs());

    expect((await exec(["echo", "hello"])).stdout).toBe("hello\n");
    const signal = AbortSignal.timeout(500);
    expect(await refusal(exec(["sleep", "60"], { signal }))).toBe(signal.reason);
    await host.close();
    const seen = readFileSync(join(bin, "ssh.seen"), "utf8");
    const kept = [seen, JSON.stringify(host.logs), readFileSync(join(host.stateDir, "chela.sqlite"), "latin1")];
    expect(kept.join()).not.toContain(text("client").split("\n")[4]?.slice(0, 30));
    expect([seen.includes("/agent"), readdirSync(temporary)]).toEqual([false, []]);
  });

  it("tells a command's end from a lost connection, and refuses a command that cannot be passed on", async () => {
    const { host, id } = await leased();
    const exec = (...command: string[]) => host.workers.exec(id, command);
    expect((await exec("exec", "sh", "-c", "kill -9 $$")).exitCode).toBe(255);
    expect(await refusal(exec("exec", "sh", "-c", "kill -9 $PPID"))).toMatchObject({
      code: "worker_ssh_failed",
      message: expect.stringContaining("the connection was lost"),
    });
    expect((await exec("printf", "x".repeat(127_000))).stdout).toHaveLength(127_000);
    for (const word of ["a\0b", "é".repeat(64_000), "'".repeat(40_000)]) {
      expect((await refusal(exec("echo", word))).code).toBe("request_invalid");
    }
  });

  it("runs nothing on a machine with another host key, and tells that from other failures", async () => {
    const { folder } = await leased();
    const marker = join(scratch(), "ran");
    const codeWith = async (given) => (await refusal((await fronted(folder, given)).exec(["touch", marker]))).code;
    const hostKey = readFileSync(join(folder, "client.pub"), "utf8").trim();
    expect(await codeWith({ ssh: { hostKey } })).toBe("worker_host_key_mismatch");
    expect(await codeWith({ ssh: { hostKey: "ssh-rsa AAAA" } })).toBe("worker_host_key_mismatch");
    expect(await codeWith({ key: "host" })).toBe("worker_ssh_failed");
    expect(await codeWith({ env: { PATH: scratch() } })).toBe("worker_ssh_failed");
    expect(existsSync(marker)).toBe(false);
  });
});
