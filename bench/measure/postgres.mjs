import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connectionsTo, pidFileOf, query } from "../hosts/database.mjs";
import { startModel } from "../hosts/model.mjs";
import { findPostgres, startPostgres } from "../hosts/postgres.mjs";
import { chela } from "../hosts/subjects.mjs";
import { withWorkspaces } from "../hosts/workspace.mjs";
import { pluginClient } from "./client.mjs";
import { start } from "./gateway.mjs";
import { median } from "./median.mjs";
import { measureTakeOver } from "./take-over.mjs";
import { timeOf } from "./turns.mjs";
import { usageOfTree } from "./usage.mjs";

/** /proc counts CPU in steps of 10 ms, so the server's share is taken over many more turns than a time is. */
const COUNTED_TURNS = 10;

/** What the server did while `work` ran, by its own counts. A `BEGIN` or a `COMMIT` is a statement too. */
const costOf = async (server, work) => {
  const cpuMs = () => usageOfTree(Number.parseInt(readFileSync(pidFileOf(server), "utf8"), 10)).cpuMs;
  await query(server, "SELECT pg_stat_statements_reset()");
  const before = cpuMs();
  await work();
  const used = cpuMs() - before;
  const ours = "query NOT LIKE '%pg_stat_statements%'";
  const [{ calls }] = await query(server, `SELECT sum(calls) AS calls FROM pg_stat_statements WHERE ${ours}`);
  return { statements: Number(calls), cpuMs: used };
};

const per = (count, { statements, cpuMs }) => ({ statements: statements / count, cpuMs: cpuMs / count });

/** The two stores take turns, turn by turn, so that a busy moment slows them alike. */
const compareTurns = async (server, clients, { turns }) => {
  const times = clients.map(() => []);
  for (let round = 0; round < 2 * turns; round++) {
    for (const [index, client] of clients.entries()) times[index].push(await timeOf(() => client.turn(), 1));
  }
  const [sqliteMs, postgresMs] = times.map((own) => median(own.slice(turns)));
  const count = turns * COUNTED_TURNS;
  const cost = await costOf(server, () => timeOf(() => clients[1].turn(), count));
  return { sqliteMs, postgresMs, ...per(count, cost) };
};

/** The first workspace is on SQLite, and the others share the server. */
const measureLoad = async (server, workspaces, options) => {
  const [pair, more] = [workspaces.slice(0, 2), workspaces.slice(2)];
  const replicas = workspaces.length - 1;
  const clients = pair.map((workspace) => pluginClient(workspace));
  const started = await Promise.all(pair.map(start));
  const alone = await compareTurns(server, clients, options);
  started.push(...(await Promise.all(more.map(start))));
  await sleep(options.idle * 1000);
  const idle = per(replicas * options.idle, await costOf(server, () => sleep(options.idle * 1000)));
  const idleConnections = (await connectionsTo(server)) / replicas;
  const among = await compareTurns(server, clients, options);

  // Enough turns at once to fill one replica's pool.
  const before = idleConnections * (replicas - 1);
  await Promise.all(Array.from({ length: 64 }, () => clients[1].turn()));
  const busyConnections = (await connectionsTo(server)) - before;

  for (const client of clients) client.close();
  await Promise.all(started.map(({ gateway }) => gateway.stop()));
  return { alone, among, idle, idleConnections, busyConnections };
};

/** Nothing where PostgreSQL is not installed. The server has its default settings, so it syncs each commit. */
export const measurePostgres = async (options) => {
  if (!findPostgres()) return undefined;
  console.error("Measuring PostgreSQL");
  const server = await startPostgres({ fsync: "on", shared_preload_libraries: "pg_stat_statements" });
  process.on("exit", server.remove);
  await query(server, "CREATE EXTENSION pg_stat_statements");
  const [{ version, maxConnections }] = await query(
    server,
    `SELECT current_setting('server_version') AS version, current_setting('max_connections')::int AS "maxConnections"`,
  );
  const model = await startModel();
  const replica = { ...model, storage: { url: server.url } };
  const subjects = [model, replica, replica, replica].map((more) => [{ ...chela, more }, options.plugins]);
  const load = await withWorkspaces(subjects, options.node, (all) => measureLoad(server, all, options));
  process.off("exit", server.remove);
  server.remove();
  return { version: version.split(" ")[0], maxConnections, ...load, takeOver: await measureTakeOver(options) };
};
