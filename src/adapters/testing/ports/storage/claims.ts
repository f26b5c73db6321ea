import { same } from "../cases.js";
import { put, type Rules, refused, type StoreUser } from "./store.js";

const canClaim = async (host: StoreUser, name: string): Promise<boolean> =>
  (await host.claim(name)).claim?.name === name;

export const claimRules: Rules = {
  "a claim has one holder until its scope ends": async ({ store, openHost }) => {
    const other = await openHost();
    const first = await store.claim("job");
    same("The name of a first claim", first.claim?.name, "job");
    for (const [who, host] of Object.entries({ "the same host": store, "another host": other })) {
      const second = await host.claim("job");
      same(`A second claim by ${who}`, second.claim, undefined);
      await second.end();
    }
    same("Whether the name is free once those tries have ended", await canClaim(other, "job"), false);
    same("Whether a longer name is free", await canClaim(other, "job\0two"), true);
    await first.end();
    same("Whether the name is free once its scope has ended", await canClaim(other, "job"), true);
  },

  "of hosts that race for a claim, one gets it": async ({ store, openHost }) => {
    const hosts = [store, store, await openHost(), await openHost()];
    for (const name of "abcde") {
      const won = await Promise.all(hosts.map((host) => canClaim(host, name)));
      same("The number of holders", won.filter(Boolean).length, 1);
    }
  },

  "a commit under a claim that has ended is refused": async ({ store, openHost }) => {
    const { claim, end } = await store.claim("job");
    same("The answer to a commit under a claim that stands", await store.commit([put("a", 1)], claim), true);
    await end();
    const isFenced = async (when: string): Promise<void> => {
      await refused(`A commit ${when}`, store.commit([put("a", 2)], claim), "storage_claim_lost");
      await refused(`A commit of no writes ${when}`, store.commit([], claim), "storage_claim_lost");
    };
    await isFenced("while nobody holds the name");
    const again = await store.claim("job");
    await isFenced("while the same host holds the name anew");
    await again.end();
    await (await openHost()).claim("job");
    await isFenced("while another host holds the name");
    same("The value", (await store.get("s", "a"))?.value, 1);
  },

  "a closed host gives up its claims, and only its own": async ({ store, openHost }) => {
    const [closing, next] = [await openHost(), await openHost()];
    await store.claim("kept");
    const old = await closing.claim("job");
    await closing.close();
    same("Whether its claim is free", await canClaim(next, "job"), true);
    same("Whether another host's claim is free", await canClaim(next, "kept"), false);
    await old.end();
    same("Whether the end of the old claim's scope frees the new claim", await canClaim(store, "job"), false);
  },
};
