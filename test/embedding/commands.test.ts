import { it as effectIt } from "@effect/vitest";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as TestClock from "effect/TestClock";
import { describe, expect, it } from "vitest";
import { nodePorts } from "../../src/adapters/presets/node.js";
import { Processes } from "../../src/services/ports/processes.js";
import { hostOptions, inline, refusal, startHost } from "../support/host.js";
import { scratch } from "../support/scratch.js";

const node = (script: string, ...args: string[]) => [process.execPath, "-e", script, ...args];
const idle = node("setInterval(() => {}, 1000)");

const start = async () => {
  let run;
  const host = await startHost({
    env: { FROM_HOST: "h" },
    plugins: [
      inline("p", (api) => {
        run = api.runtime.system.runCommandWithTimeout;
      }),
    ],
  });
  return { host, run };
};

describe("a command that a plugin runs", () => {
  it("gets its arguments untouched by a shell, its input, folder and variables, and any exit is a result", async () => {
    const { run } = await start();
    const cwd = scratch();
    const script = `const { env, argv } = process;
      console.log(JSON.stringify([argv[1], fs.readFileSync(0, "utf8"), process.cwd(), env.FROM_HOST, env.OWN])); console.error("oops"); process.exitCode = 3`;
    const result = await run(node(script, "$(id); *"), { timeoutMs: 30_000, cwd, input: "in", env: { OWN: "o" } });
    expect(JSON.parse(result.stdout)).toEqual(["$(id); *", "in", cwd, "h", "o"]);
    expect(result).toMatchObject({ stderr: "oops\n", code: 3, signal: null, killed: false, termination: "exit" });
  });

  it("keeps the end of long output", async () => {
    const { run } = await start();
    const result = await run(node('process.stdout.write("x".repeat(200000) + "end")'), { maxOutputBytes: 5 });
    expect(result).toMatchObject({ stdout: "xxend", stdoutTruncatedBytes: 199_998 });
  });

  it("that cannot start rejects with a plain error", async () => {
    const { run } = await start();
    expect((await refusal(run(["no-such-program-here"], 1000))).code).toBe("ENOENT");
    expect((await refusal(run([], 1000))).message).toBe("argv must not be empty.");
    expect((await refusal(run(idle, { timeoutMs: "500" }))).message).toBe("options.timeoutMs must be a number.");
  });

  it("is stopped by its signal, and when the host closes", async () => {
    const { host, run } = await start();
    const stopped = { killed: true, termination: "signal", signal: "SIGTERM", code: null };
    const left = run(idle, {});
    expect(await run(idle, { signal: AbortSignal.abort() })).toMatchObject(stopped);
    await host.close();
    expect(await Promise.race([left, new Promise(setImmediate)])).toMatchObject(stopped);
    expect((await refusal(run(idle, {}))).code).toBe("host_closed");
  });

  effectIt.effect.each([
    [{ timeoutMs: 60_000 }, "timeout"],
    [{ timeoutMs: 600_000, noOutputTimeoutMs: 60_000 }, "no-output-timeout"],
  ])("is stopped under %j", ([options, termination]: any) =>
    Effect.gen(function* () {
      const running = yield* Effect.fork((yield* Processes).run(idle, options));
      yield* Effect.repeat(
        Effect.zipRight(
          Effect.promise(() => new Promise(setImmediate)),
          TestClock.sleeps(),
        ),
        { until: (sleeps) => sleeps.length > 0 },
      );
      yield* TestClock.adjust(60_000);
      expect(yield* Fiber.join(running)).toMatchObject({ code: 124, killed: true, termination });
    }).pipe(Effect.provide(nodePorts(hostOptions().options))),
  );
});
