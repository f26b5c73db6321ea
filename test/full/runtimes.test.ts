import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { scratch } from "../support/scratch.js";
import { root } from "./package/install.js";
import { outputOf } from "./run.js";
import { need, runtimes } from "./runtimes/find.js";

const CLI = join(root, "dist/adapters/bin/chela.js");
const fixture = (name: string) => join(import.meta.dirname, "runtimes", name);

/** A home with a copy of the plugins, one of which ships a `ws` of its own. */
const newHome = () => {
  const home = scratch({ "plugins/plain/node_modules/ws/index.js": "module.exports = { own: true };" });
  cpSync(fixture("plugins"), join(home, "plugins"), { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home, CHELA_GATEWAY_TOKEN: "runtimes-token" };
  return { home, options: { cwd: home, env, timeout: 120_000 } };
};

const portIn = (log: Readable) =>
  new Promise<string>((resolve, reject) => {
    let said = "";
    log.on("end", () => reject(new Error(`The gateway did not listen.\n${said}`)));
    log.on("data", (more) => {
      said += more;
      const port = /Listening on \S+:(\d+)\./.exec(said)?.[1];
      if (port) resolve(port);
    });
  });

describe.each(runtimes)("on $name", (runtime) => {
  const { program, isIt } = runtime;
  beforeEach(({ skip }) => need(runtime, skip));

  it.each([
    ["the adapters pass the ports' suites", "ports.mjs", 80],
    ["a host does the main job, and the process then ends unaided", "main-job.mjs", 19],
  ])("%s", async (_name, script, atLeast) => {
    const { home, options } = newHome();
    const { versions, outcomes } = JSON.parse(await outputOf([program, fixture(script), home], options));
    expect(versions).toSatisfy(isIt);
    expect(Object.entries(outcomes).filter(([, outcome]) => outcome !== "ok")).toEqual([]);
    expect(Object.keys(outcomes).length).toBeGreaterThanOrEqual(atLeast);
  });

  it("the CLI gives a long answer whole and by itself, and runs a plugin's command", async () => {
    const { options } = newHome();
    const chela = (...args: string[]) => outputOf([program, CLI, "--plugin", "plugins/plain", ...args], options);
    expect(JSON.parse(await chela("tools", "invoke", "loud", "--json")).result.details.text).toHaveLength(2e6);
    // Its standard input stays open, as a terminal's does.
    const greeting = promisify(execFile)(program, [CLI, "--plugin", "plugins/plain", "greet"], options);
    expect((await greeting).stdout).toBe("hello\n");
  });

  it("the CLI runs a gateway, calls it, and stops on a signal", async () => {
    const { options } = newHome();
    const args = [CLI, "--plugin", "plugins", "gateway", "run", "--port", "0"];
    const gateway = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    onTestFinished(() => void gateway.kill("SIGKILL"));
    const ended = once(gateway, "exit");
    const port = await portIn(gateway.stderr);
    const call = ["gateway", "call", "tools.invoke", "--params", '{"name":"version"}', "--port", port, "--json"];
    const { output } = JSON.parse(await outputOf([program, CLI, ...call], options));
    const own = JSON.parse(await outputOf([program, "-p", "JSON.stringify(process.versions)"], options));
    expect(own).toSatisfy(isIt);
    expect(output.details).toEqual({ version: "first", runtime: own.bun ?? own.node });
    gateway.kill("SIGTERM");
    expect(await ended).toEqual([0, null]);
  });
});

it("each runtime takes up the store that the last one wrote, from its preset and from the CLI", async ({ skip }) => {
  for (const runtime of runtimes) need(runtime, skip);
  const { home, options } = newHome();
  const [node20, node24, bun] = runtimes.map(({ program }) => program);
  const preset = [fixture("tally.mjs"), join(home, "plugins")];
  const cli = [CLI, "--plugin", "plugins", "tools", "invoke", "tally", '{"by":1}', "--json"];
  const totals: number[] = [];
  for (const command of [
    [bun, ...preset],
    [node20, ...cli],
    [bun, ...cli],
    [node24, ...cli],
    [bun, ...preset],
  ]) {
    totals.push(JSON.parse(await outputOf(command, options)).result.details.total);
  }
  expect(totals).toEqual([1, 2, 3, 4, 5]);
});

it("the example adapter's own test passes under node:test", async () => {
  const command = [
    process.execPath,
    "--test",
    "--test-reporter=tap",
    join(root, "examples/storage/json-file.test.mjs"),
  ];
  expect(await outputOf(command, newHome().options)).toMatch(/# pass [1-9]\d+\n# fail 0/);
});
