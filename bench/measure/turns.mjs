import { pluginClient } from "./client.mjs";
import { start } from "./gateway.mjs";
import { median } from "./median.mjs";

const CONNECTIONS = 16;

/** A one-tool turn stores the user's message, the call, its result and the answer. */
const MESSAGES_A_TURN = 4;

export const timeOf = async (turn, runs) => {
  const times = [];
  while (times.length < runs) {
    const began = performance.now();
    await turn();
    times.push(performance.now() - began);
  }
  return median(times);
};

const withClient = async (workspace, use) => {
  const { gateway } = await start(workspace);
  const client = pluginClient(workspace);
  const figures = await use(client);
  client.close();
  await gateway.stop();
  return figures;
};

/** One turn after another, each in a new session. The first few are not counted. */
export const measureTurn = (workspace, { turns }) =>
  withClient(workspace, async (client) => {
    await timeOf(() => client.turn(), Math.ceil(turns / 3));
    return { turn: await timeOf(() => client.turn(), turns) };
  });

/** A turn's time as the store fills with real sessions, and as one session grows. */
export const measureTurnGrowth = (workspace, { sessions, turns }) =>
  withClient(workspace, async (client) => {
    const bySessions = [];
    let stored = 0;
    for (const wanted of [Math.ceil(sessions / 20), sessions]) {
      const fill = async () => {
        while (stored++ < wanted) await client.turn();
      };
      await Promise.all(Array.from({ length: CONNECTIONS }, fill));
      bySessions.push({ size: wanted, ms: await timeOf(() => client.turn(), turns) });
    }

    const byLength = [];
    let length = 0;
    const next = () => {
      length += MESSAGES_A_TURN;
      return client.turn("long");
    };
    for (const wanted of [250, 500, 1000, 2000]) {
      while (length < wanted - (turns * MESSAGES_A_TURN) / 2) await next();
      byLength.push({ size: wanted, ms: await timeOf(next, turns) });
    }
    return { bySessions, byLength };
  });
