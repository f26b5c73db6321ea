import { setTimeout as sleep } from "node:timers/promises";
import { chela } from "../hosts/subjects.mjs";
import { ownersOf } from "../soak/checks/exclusive.mjs";
import { openCluster } from "../soak/cluster.mjs";
import { newHistory, until } from "../soak/history.mjs";
import { saying } from "../soak/marks.mjs";
import { startWorld } from "../soak/world.mjs";
import { median } from "./median.mjs";

const LIMIT_MS = 60_000;

/**
 * Of two replicas, the one that has the channel account is killed in the middle of a turn, with a second turn queued
 * behind it. The other must connect the account and take the queued turn to the model. Only then is the first restarted.
 */
export const measureTakeOver = async ({ node, runs }) => {
  const history = newHistory();
  const settings = { store: "postgres", replicas: 2, node, cli: chela.entry, lifetimeMs: runs * 4 * LIMIT_MS };
  const { replicas, close } = await openCluster(settings, await startWorld(history), history);
  await Promise.all(replicas.map(({ start }) => start()));

  const awaited = async (what, look) => {
    const found = await until(look, LIMIT_MS);
    if (!found) throw new Error(`${what} did not come in ${LIMIT_MS} ms.`);
    return found;
  };
  const asked = (id) =>
    awaited(`The turn ${id}`, () => history.events.find((it) => it.type === "model" && it.id === id));
  const owner = () => awaited("An owner", () => ownersOf(history.events).find(({ to }) => to === Infinity));

  const rounds = [];
  for (let round = 0; round <= runs; round++) {
    const { life } = await owner();
    const victim = replicas.find((replica) => replica.life === life);
    const sessionKey = `session-${round}`;
    const send = (id, thinkMs) =>
      victim.call("chat.send", { sessionKey, idempotencyKey: id, message: saying(id, sessionKey, thinkMs) });
    await send(`cut-${round}`, 5000);
    await asked(`cut-${round}`);
    await send(`queued-${round}`, 0);
    // So that the kill falls anywhere between two of the survivor's looks.
    await sleep(500 + Math.random() * 1000);

    const killedAt = Date.now();
    await victim.kill();
    const [account, session] = [(await owner()).from - killedAt, (await asked(`queued-${round}`)).at - killedAt];
    const began = Date.now();
    await victim.start();
    rounds.push({ account, session, restart: Date.now() - began });
  }
  await close();
  const medianOf = (key) => median(rounds.slice(1).map((round) => round[key]));
  return { account: medianOf("account"), session: medianOf("session"), restart: medianOf("restart") };
};
