import { withGateways } from "./gateway.mjs";
import { inTurns } from "./in-turns.mjs";
import { median } from "./median.mjs";

const CONNECTIONS = 16;

/** A one-tool turn stores the user's message, the call, its result and the answer. */
const MESSAGES_A_TURN = 4;

const timesOf = async (turn, runs) => {
  const times = [];
  while (times.length < runs) {
    const began = performance.now();
    await turn();
    times.push(performance.now() - began);
  }
  return times;
};

export const timeOf = async (turn, runs) => median(await timesOf(turn, runs));

/** One turn after another, each in a new session, in four blocks. The first block is not counted. */
export const measureTurns = (workspaces, { turns }) =>
  withGateways(workspaces, async (hosts) => {
    const blocks = await inTurns(hosts, 4, ({ client }) => timesOf(() => client.turn(), Math.ceil(turns / 3)));
    return blocks.map((own) => ({ turn: median(own.slice(1).flat()) }));
  });

/** A turn's time as the store fills with real sessions, and as one session grows. */
export const measureTurnGrowth = (workspace, { sessions, turns }) =>
  withGateways([workspace], async ([{ client }]) => {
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
