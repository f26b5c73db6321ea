// `npm run soak -- --help` lists the flags. It exits with 1 on a violation, or if the run could not be completed.
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { violationsOf } from "./soak/checks/all.mjs";
import { newHistory } from "./soak/history.mjs";
import { readOptions } from "./soak/options.mjs";
import { soak } from "./soak/run.mjs";
import { summaryOf } from "./soak/summary.mjs";

const options = readOptions();
const { store: kind, seed, seconds, kills, rate, lifetimeMs } = options;
const history = newHistory();

/** One JSON value to a line, so that grep finds all that befell one id. Exiting ends the gateways and the database. */
const finish = (violations, store = {}) => {
  if (violations.length > 0 || options.history) {
    const file = options.history ?? join(tmpdir(), `chela-history-${kind}-${seed}-${process.pid}.jsonl`);
    const stored = Object.entries(store).flatMap(([part, all]) => all.map((value) => ({ stored: part, value })));
    const lines = [options, ...violations, ...history.events, ...stored];
    writeFileSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
    console.log(`\nThe history is in ${file}`);
  }
  process.exit(violations.length > 0 ? 1 : 0);
};

const giveUp = ({ message }) => {
  console.error(`error: ${message}`);
  finish([{ check: "completed", message }]);
};

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
process.on("uncaughtException", giveUp);
setTimeout(giveUp, lifetimeMs, new Error(`The run did not end in ${lifetimeMs / 1000} s.`));

console.log(`npm run soak -- --store ${kind} --seed ${seed} --seconds ${seconds} --kills ${kills} --rate ${rate}`);
const store = await soak(options, history);
const violations = violationsOf(history.events, store);
console.log(summaryOf(history.events, store, violations));
finish(violations, store);
