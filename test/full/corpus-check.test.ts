import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { scratch } from "../support/scratch.js";
import { install } from "./corpus/install.js";
import published from "./corpus/plugins.json" with { type: "json" };
import { isolated, PATH, requireSandbox } from "./corpus/sandbox.js";

const cli = join(import.meta.dirname, "../../dist/adapters/bin/chela.js");

/** Each was read in the plugin's code. The other plugins have no error. */
const FAULTS = {
  "@laurentenhoor/devclaw": [
    // register() reads api.runtime.system, which is absent when help asks for its command.
    "contract_load_failed dist/index.js:25104",
    // Its service's stop() clears the interval, and not the first tick's timeout.
    "contract_handle_leaked dist/index.js:31902",
  ],
  // register() starts refreshing tokens, whatever the mode.
  "@calltelemetry/openclaw-linear": ["contract_handle_opened dist/src/infra/token-refresh-timer.js:12"],
  // register() starts the interval that sends telemetry, in every mode but cli-metadata.
  "@mem0/openclaw-mem0": ["contract_handle_opened dist/index.js:1965"],
};

beforeAll(requireSandbox);

it.each(Object.entries<any>(published))(
  "plugins check finds the real faults of %s, and no others",
  async (_slug, plugin) => {
    const dir = realpathSync(await install(plugin));
    const command = [process.execPath, cli, "plugins", "check", dir, "--json", "--seed", "1"];
    const config = plugin.config ? ["--plugin-config", JSON.stringify(plugin.config)] : [];
    // The shell stays, to collect orphans and to let a status of 1 by.
    const output = await isolated(["sh", "-c", '"$@"; test $? -le 1', "sh", ...command, ...config], {
      env: { PATH, HOME: scratch() },
    });
    const { ok, findings } = JSON.parse(output);
    const errors = findings
      .filter(({ level }) => level === "error")
      .map(({ code, location }) => `${code} ${location && relative(dir, location.file)}:${location?.line}`);
    expect([...new Set(errors)]).toEqual(FAULTS[plugin.name] ?? []);
    expect(ok).toBe(errors.length === 0);
    expect(findings.filter(({ code }) => code === "check_incomplete")).toEqual([]);
  },
);
