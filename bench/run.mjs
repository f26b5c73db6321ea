// `npm run bench -- --help` lists the flags. The report goes to standard output, and progress to standard error.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { chartOf } from "./chart.mjs";
import { FIGURES } from "./figures.mjs";
import { findCorpus } from "./hosts/corpus.mjs";
import { startModel } from "./hosts/model.mjs";
import { bare, chela, openclaw } from "./hosts/subjects.mjs";
import { withWorkspace, withWorkspaces } from "./hosts/workspace.mjs";
import { isIsolated, rerunIsolated } from "./isolation.mjs";
import { measureCorpus } from "./measure/corpus.mjs";
import { measureGateways, measureRestarts } from "./measure/gateway.mjs";
import { measureHelp } from "./measure/help.mjs";
import { measureHooks } from "./measure/hooks.mjs";
import { measureMcp } from "./measure/mcp.mjs";
import { measureNotes } from "./measure/notes.mjs";
import { measurePostgres } from "./measure/postgres.mjs";
import { HEAVY, measureReloads } from "./measure/reload.mjs";
import { measureOwnSize, measurePeerSize } from "./measure/size.mjs";
import { measureTestHost } from "./measure/test-host.mjs";
import { measureTurnGrowth, measureTurns } from "./measure/turns.mjs";
import { measureUi } from "./measure/ui.mjs";
import { readOptions } from "./options.mjs";
import {
  comparisonTable,
  corpusTables,
  growthTable,
  hooksTable,
  machineLine,
  mcpTables,
  notesTable,
  postgresTables,
  reloadTable,
  testHostTable,
  turnGrowthTable,
  uiTables,
} from "./report.mjs";

const options = readOptions();
const wanted = (part) => options.only.includes(part);

/** A model is configured only where turns are measured. */
const withModel = async (wanted, measureIn) => {
  const more = await startModel();
  const withIt = wanted.map(([subject, plugins]) => [{ ...subject, more }, plugins]);
  return withWorkspaces(withIt, options.node, measureIn);
};

/** Each of `wanted` is a subject and its number of plugins. */
const measureAll = async (wanted, parts) => {
  console.error(`Measuring ${wanted.map(([{ name }, plugins]) => `${name} with ${plugins} plugins`).join(", ")}`);
  const tables = await withWorkspaces(wanted, options.node, async (all) => [
    parts.includes("restart") ? await measureRestarts(all, options) : [],
    await measureGateways(all, parts, options),
    parts.includes("help") ? await measureHelp(all, options) : [],
  ]);
  const agents = wanted.filter(([subject]) => subject !== bare && parts.includes("turn"));
  const turns = await withModel(agents, (all) => measureTurns(all, options));
  return wanted.map((each, index) => {
    const [{ name }, plugins] = each;
    return Object.assign({ name, plugins }, ...tables.map((table) => table[index]), turns[agents.indexOf(each)]);
  });
};

const compare = async (parts, size) => {
  const hosts = [chela, ...(options.openclaw ? [openclaw(options.openclaw)] : [])];
  const [floor, ours, peer] = await measureAll([[bare, 0], ...hosts.map((host) => [host, options.plugins])], parts);
  if (size) ours.size = size;
  if (size && peer) peer.size = measurePeerSize(options.openclaw);
  return { floor, ours, peer };
};

const grow = (parts) =>
  measureAll(
    options.sizes.map((plugins) => [chela, plugins]),
    parts,
  );

const sessions = async () =>
  turnGrowthTable(await withModel([[chela, options.plugins]], ([workspace]) => measureTurnGrowth(workspace, options)));

const reload = async () => {
  console.error("Measuring reloads");
  const subject = { ...chela, heavy: HEAVY };
  const plugins = Math.max(options.plugins, HEAVY + 1);
  return reloadTable(await withWorkspace(subject, plugins, options.node, (space) => measureReloads(space, options)));
};

const main = async () => {
  const figures = FIGURES.map(({ key }) => key);
  const charted = [...figures, "growth"];
  if (options.chart && !(options.openclaw && charted.every(wanted)))
    throw new Error(`--chart needs --openclaw, and these parts: ${charted.join(",")}.`);
  // An install needs the network, so the run that has none is told the size.
  const size = wanted("size") && Number(process.env.CHELA_BENCH_SIZE_MB ?? measureOwnSize());
  if ((options.openclaw || (wanted("corpus") && findCorpus())) && !isIsolated())
    return rerunIsolated(size && { CHELA_BENCH_SIZE_MB: size });
  // Exiting runs the handlers that end the hosts and remove their folders.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

  const chosen = figures.filter(wanted);
  console.log(machineLine(options));
  const compared = chosen.length > 0 && (await compare(chosen, size));
  if (compared) console.log(comparisonTable(compared));
  const steps = wanted("growth") && (await grow(chosen.some((part) => part !== "size") ? chosen : figures));
  if (steps) console.log(growthTable(steps));
  if (options.chart) {
    mkdirSync(dirname(options.chart), { recursive: true });
    writeFileSync(options.chart, chartOf(compared, steps));
  }
  if (wanted("corpus")) console.log(corpusTables(await measureCorpus(options)));
  if (wanted("sessions")) console.log(await sessions());
  if (wanted("reload")) console.log(await reload());
  if (wanted("hooks")) console.log(hooksTable(await measureHooks(options)));
  if (wanted("mcp")) console.log(mcpTables(await measureMcp(options)));
  if (wanted("kit")) console.log(testHostTable(await measureTestHost(options)));
  if (wanted("notes")) console.log(notesTable(await measureNotes(options)));
  if (wanted("ui")) console.log(uiTables(await measureUi(options)));
  if (wanted("postgres")) console.log(postgresTables(await measurePostgres(options)));
};

await main().catch(({ message }) => {
  console.error(`error: ${message}`);
  process.exit(1);
});
