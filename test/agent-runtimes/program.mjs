// A CLI agent that follows a script: run n takes step n of $DIR/steps.json, and notes what it saw in $DIR/runs.jsonl.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";

const log = join(process.env.DIR, "runs.jsonl");
const steps = JSON.parse(readFileSync(join(process.env.DIR, "steps.json"), "utf8"));
const step = steps[readFileSync(log, "utf8").split("\n").length - 1] ?? { err: "The script has ended.", code: 1 };
const args = process.argv.slice(2);
const input = await text(process.stdin);
const paths = [...args, process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? ""].flatMap(
  (arg) => arg.match(/\/[^\s,"]*\.chela-cli-[^\s,"]*/g) ?? [],
);
const files = Object.fromEntries(paths.map((path) => [path, readFileSync(path, "utf8")]));
const seen = { args, input, files, env: process.env, cwd: process.cwd(), pids: [process.pid] };

for (const detached of step.children ?? []) {
  const child = spawn("sleep", ["600"], { detached, stdio: "inherit" });
  child.unref();
  seen.pids.push(child.pid);
}

if (step.calls) {
  const { url, headers } = JSON.parse(Object.values(files)[0]).mcpServers.openclaw;
  const post = (method, params, auth = headers) =>
    fetch(url, {
      method: "POST",
      headers: { ...auth, "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  const ask = async (...request) => JSON.parse(/^data: (.*)$/m.exec(await (await post(...request)).text())[1]).result;
  seen.url = url;
  seen.withoutToken = (await post("tools/list", {}, {})).status;
  seen.tools = (await ask("tools/list", {})).tools.map(({ name }) => name);
  seen.results = [];
  for (const [name, given] of step.calls) seen.results.push(await ask("tools/call", { name, arguments: given }));
}

const lineOf = (record) => (typeof record === "string" ? record : JSON.stringify(record));
process.stdout.write(
  [step.out ?? []]
    .flat()
    .map((record) => `${lineOf(record)}\n`)
    .join(""),
);
process.stderr.write(step.err ?? "");
appendFileSync(log, `${JSON.stringify(seen)}\n`);
process.exitCode = step.code ?? 0;
if (step.until) setInterval(() => existsSync(join(process.env.DIR, step.until)) && process.exit(), 20);
