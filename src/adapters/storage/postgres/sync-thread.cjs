/** Runs statements for sync-line.ts, which waits for each. It is plain JavaScript, since a thread loads it as it stands. */
const { workerData } = require("node:worker_threads");
const { Client } = require("pg");
const { dial } = require("./dial.cjs");

const { port, phase, phases, server, firstQueries, idleMs } = workerData;
const types = { getTypeParser: () => (text) => text };

let client;
let clientName;
let idle;

const hangUp = () => {
  client?.end().catch(() => {});
  client = undefined;
};

const connect = async (name) => {
  hangUp();
  await dial(server, (config) => {
    const fresh = new Client({ ...config, types, application_name: name });
    [client, clientName] = [fresh, name];
    return fresh.on("error", () => client === fresh && hangUp());
  });
  for (const query of firstQueries) await client.query(query);
};

port.on("message", async ({ name, query }) => {
  clearTimeout(idle);
  let isSent = false;
  try {
    if (!client || clientName !== name) await connect(name);
    // What the caller has given up on is not sent.
    if (Atomics.compareExchange(phase, 0, phases.asked, phases.sent) !== phases.asked) return;
    isSent = true;
    port.postMessage({ rows: (await client.query({ ...query, rowMode: "array" })).rows });
  } catch ({ code, message, severity }) {
    if (!isSent || severity !== "ERROR") hangUp();
    port.postMessage({ isSent, fault: { code, message, severity } });
  }
  idle = setTimeout(hangUp, idleMs);
  Atomics.store(phase, 0, phases.over);
  Atomics.notify(phase, 0);
});
