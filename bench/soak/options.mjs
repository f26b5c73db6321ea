import { randomInt } from "node:crypto";
import { Command, Option } from "commander";
import { chela } from "../hosts/subjects.mjs";
import { checked, nodeOption, path } from "../options.mjs";

const MOST_SECONDS = 4 * 3600;
const SECONDS_A_KILL = 2;

const whole = (least, most) => (text) =>
  checked(
    Number(text),
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most,
    `Give a whole number from ${least} to ${most}.`,
  );

export const readOptions = () => {
  const { minutes, ...given } = new Command("npm run soak --")
    .description("Loads gateways while it kills and pauses them and stops their database, and then checks the history.")
    .addOption(
      new Option("--store <kind>", "one gateway, or three replicas").choices(["sqlite", "postgres"]).default("sqlite"),
    )
    .option("--seed <number>", "decides the work and the faults (default: a new one)", whole(0, 2 ** 32))
    .addOption(
      new Option("--minutes <count>", "the time under load")
        .argParser(whole(1, MOST_SECONDS / 60))
        .conflicts("seconds"),
    )
    .option("--seconds <count>", `the same (default: 60, or ${SECONDS_A_KILL} for each kill)`, whole(10, MOST_SECONDS))
    .option("--kills <count>", "how often a gateway is killed (default: every 10 s)", whole(0, 5000))
    .option("--rate <count>", "the pieces of work that begin each second", whole(1, 200), 10)
    .addOption(nodeOption())
    .option("--cli <file>", "the built CLI", path, chela.entry)
    .option("--history <file>", "where to write the history, even of a run that passes", path)
    .parse()
    .opts();
  const seconds = given.seconds ?? (minutes ? minutes * 60 : Math.max(60, (given.kills ?? 0) * SECONDS_A_KILL));
  const kills = given.kills ?? Math.ceil(seconds / 10);
  // Faults take longer on a slow machine, and the last work and the quiet time come after them.
  const lifetimeMs = (2 * Math.max(seconds, kills * SECONDS_A_KILL) + 300) * 1000;
  return { seed: randomInt(2 ** 32), ...given, seconds, kills, lifetimeMs };
};
