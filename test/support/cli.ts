import { spawn } from "node:child_process";
import { join } from "node:path";
import * as Either from "effect/Either";
import { inject, onTestFinished } from "vitest";
import { writePlugin } from "./host.js";
import { scratch, writeFiles } from "./scratch.js";

/** Source text for a plugin that tells standard error when it is imported, and each mode that it registers in. */
export const traced = (id: string, body = "", top = "") =>
  `console.error("imported ${id}"); ${top}
export default (api) => { console.error("mode ${id} " + api.registrationMode);
${body}
};`;

/** What `traced` plugins told: `trace(run, "mode")` gives entries such as `"lab discovery"`. */
export const trace = ({ stderr }: { stderr: string }, what: "imported" | "mode") =>
  [...stderr.matchAll(new RegExp(`^${what} (.+)$`, "gm"))].map(([, entry]) => entry);

/** A user with a scratch home, and the built CLI. `plugins` are written there, and named in the default config. */
export const user = (plugins: Record<string, any> = {}, config: any = undefined) => {
  const home = scratch();
  const paths = Object.entries(plugins).map(([id, plugin]) => writePlugin(join(home, "plugins"), id, plugin));
  const configure = (given: any = {}) =>
    writeFiles(home, { ".chela/chela.json5": { ...given, plugins: { load: { paths }, ...given.plugins } } });
  if (paths.length > 0 || config) configure(config);

  /** Standard input stays open until the test ends it, as a terminal's would. */
  const start = (args: string | string[], env = {}) => {
    const argv = typeof args === "string" ? args.split(" ").filter(Boolean) : args;
    // All runs share the CLI's bytecode, which goes with the build.
    const base = { HOME: home, CACHE_DIRECTORY: join(inject("cli"), "../../../..") };
    const child = spawn(process.execPath, [inject("cli"), ...argv], { cwd: home, env: { ...base, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const ended = new Promise<any>((resolve) =>
      child.on("close", (code) => {
        const json = Either.getOrUndefined(Either.try(() => JSON.parse(output.stdout)));
        resolve({ code, ...output, json });
      }),
    );
    /** Resolves with the match once the output has it. */
    const sees = (pattern: RegExp, name: "stdout" | "stderr" = "stderr") =>
      new Promise<RegExpExecArray>((resolve, reject) => {
        const look = () => {
          const match = pattern.exec(output[name]);
          if (match) resolve(match);
        };
        child[name].on("data", look);
        look();
        ended.then(() => reject(new Error(`The CLI ended without printing ${pattern}:\n${output.stderr}`)));
      });
    return { child, ended, sees };
  };

  const chela = (args: string | string[], { env = {}, input = undefined as string | undefined } = {}) => {
    const { child, ended } = start(args, env);
    if (input !== undefined) child.stdin.end(input);
    return ended;
  };
  return { home, configure, start, chela };
};
