import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { FIGURES } from "./figures.mjs";

const PARTS = [
  ...FIGURES.map(({ key }) => key),
  "growth",
  "corpus",
  "sessions",
  "reload",
  "hooks",
  "mcp",
  "kit",
  "notes",
  "ui",
  "postgres",
];

export const checked = (value, holds, rule) => {
  if (!holds) throw new InvalidArgumentError(rule);
  return value;
};

const count = (text) => checked(Number(text), /^[1-9]\d*$/.test(text), "Give a whole number above 0.");
const seconds = (text) => checked(Number(text), Number(text) > 0 && Number(text) <= 600, "Give a time of up to 600 s.");

const sizes = (text) => {
  const list = [...new Set(text.split(",").map(count))].sort((a, b) => a - b);
  return checked(list, list.length > 1, "Give at least two different counts.");
};

const parts = (text) =>
  text.split(",").map((part) => checked(part, PARTS.includes(part), `Choose from ${PARTS.join(", ")}.`));

/** npm runs scripts in the package's folder, and says in INIT_CWD where the user was. */
export const path = (text) => resolve(process.env.INIT_CWD ?? "", text);

export const nodeOption = () =>
  new Option("--node <path>", "the Node that runs all that is measured")
    .argParser(path)
    .default(process.execPath, "this one");

export const readOptions = () =>
  new Command("npm run bench --")
    .description("Measures Chela beside bare node:http, tapable and, if given, OpenClaw. It needs Linux, for /proc.")
    .option("--openclaw <folder>", "an installed openclaw package to measure too", path)
    .addOption(nodeOption())
    .option("--only <parts>", "the parts to run, with commas between", parts, PARTS)
    .option("--chart <file>", "also draw the comparison and the growth, as SVG", path)
    .option("--plugins <count>", "plugins in the comparison", count, 20)
    .option("--sizes <counts>", "plugin counts for growth", sizes, [20, 50, 100, 200])
    .option("--runs <count>", "restarts, and runs of --help, behind each median", count, 7)
    .option("--rounds <count>", "rounds of hook calls, MCP calls or test hosts behind each median", count, 15)
    .option("--turns <count>", "turns behind each median", count, 21)
    .option(
      "--sessions <count>",
      "the sessions that are stored, for the growth of a turn and for the UI",
      count,
      10_000,
    )
    .option("--reloads <count>", "reloads under load", count, 100)
    .option("--requesters <count>", "requesters who call an MCP server at once", count, 1_000)
    .option("--notes <count>", "notes that are indexed", count, 10_000)
    .option("--idle <seconds>", "the wait before memory is read", seconds, 10)
    .option("--load <seconds>", "how long a tool or a route is called for a CPU figure", seconds, 5)
    .parse()
    .opts();
