import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { scratch } from "../../support/scratch.js";
import { author } from "./support.js";

/** Source that starts a child which ignores SIGTERM, in a session of its own and with no variables, and notes both pids. */
const detaching = (file: string) => `
  import { spawn } from "node:child_process"; import { appendFileSync } from "node:fs";
  const detach = () => {
    const child = spawn("/bin/sh", ["-c", "trap '' TERM; exec /bin/sleep 600"], { detached: true, env: {}, stdio: "inherit" });
    child.unref();
    appendFileSync(${JSON.stringify(file)}, child.pid + " " + process.pid + " ");
  };`;

/** A process that has ended, and has not been collected yet, has no command line. */
const running = (file: string) => {
  const pids = readFileSync(file, "utf8").trim().split(" ");
  expect(pids.length).toBeGreaterThan(1);
  return pids.filter((pid) => existsSync(`/proc/${pid}`) && readFileSync(`/proc/${pid}/cmdline`, "utf8") !== "");
};

const inRegister = (body: string) => `export default (api) => { ${body} };`;

describe.runIf(process.platform === "linux")("a plugin that", () => {
  it.each([
    ["loops", "for (;;);", "check_timeout", /hung in the step "load", and was stopped after 3 s/],
    ["waits for ever", "return new Promise(() => {});", "check_timeout", /hung in the step "load"/],
    ["exits", "process.exit(0);", "plugin_crashed", /called process.exit\(\) in the step "load" \(status 0\)/],
    ["is killed", 'console.error("bye"); process.kill(process.pid, 9);', "plugin_crashed", /SIGKILL.*output: bye/],
    ["floods its output", 'for (;;) console.log("x".repeat(1e4));', "check_flood", /printed over 8 MiB/],
    ["floods memory", "for (const all = []; ; ) all.push(Buffer.alloc(1e7, 1));", "check_flood", /over 1024 MiB/],
  ])("%s is a finding, and leaves nothing behind", async (_name, body, code, message) => {
    const pids = join(scratch(), "pids");
    const source = `${detaching(pids)} ${inRegister(`detach(); ${body}`)}`;
    const me = author({ source });
    const run = await me.check("--json", ...(code === "check_timeout" ? ["--timeout", "3"] : []));
    expect(run.code).toBe(1);
    expect(run.json.findings).toMatchObject([
      { level: "error", check: "load", code, message: expect.stringMatching(message) },
    ]);
    expect([running(pids), me.leftInTemp()]).toEqual([[], []]);
  });

  it("throws from a timer, leaves a child and then exits keeps each finding", async () => {
    const pids = join(scratch(), "pids");
    const source = `${detaching(pids)} ${inRegister(`
      if (api.registrationMode !== "full") process.exit(3);
      if (globalThis.once) return;
      globalThis.once = true;
      detach();
      setTimeout(() => { throw new Error("late"); });
      Promise.reject(new Error("unheard"));`)}`;
    const run = await author({ source }).check("--json");
    expect(run.json.findings).toMatchObject([
      { check: "load", code: "plugin_crashed", message: expect.stringMatching(/unheard|late/) },
      { check: "load", code: "plugin_crashed", message: expect.stringMatching(/unheard|late/) },
      { check: "load", code: "check_process_left", message: expect.stringContaining("sleep 600") },
      {
        check: expect.not.stringMatching(/^load$/),
        code: "plugin_crashed",
        message: expect.stringContaining("status 3"),
      },
    ]);
    expect(running(pids)).toEqual([]);
  });

  it.each(["SIGINT", "SIGKILL"] as const)("hangs leaves nothing behind when the command gets %s", async (signal) => {
    const pids = join(scratch(), "pids");
    const me = author({ source: `${detaching(pids)} process.on("SIGTERM", () => {}); detach(); for (;;);` });
    const { child, ended } = me.start(["plugins", "check", me.dir], me.env);
    await vi.waitFor(() => expect(running(pids)).toHaveLength(2), 30_000);
    child.kill(signal);
    expect((await ended).code).toBe(signal === "SIGINT" ? 130 : null);
    await vi.waitFor(() => expect([running(pids), me.leftInTemp()]).toEqual([[], []]), 30_000);
  });
});
