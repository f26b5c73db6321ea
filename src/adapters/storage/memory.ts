import type * as Layer from "effect/Layer";
import { claimLost, conditionsHold, decode, type EncodedWrite } from "../../domain/storage/rules.js";
import type { Storage } from "../../services/ports/storage.js";
import { MemorySpace } from "./memory-space.js";
import { type Engine, synchronousStorage } from "./synchronous.js";

const SWEEP_EVERY_MS = 60_000;

/** A store that lasts as long as the process. The hosts that are given the same layer share it. */
export const memoryStorage = (): Layer.Layer<Storage> => {
  const spaces = new Map<string, MemorySpace>();
  const claims = new Map<string, { readonly token: string; readonly holder: Engine }>();
  let revision = 0;
  let nextSweep = 0;

  const live = (space: string, now: number): MemorySpace | undefined => spaces.get(space)?.sweep(now);
  const apply = (write: EncodedWrite): void => {
    if (write.op === "clear") return void spaces.delete(write.space);
    if (write.op === "delete") return void spaces.get(write.space)?.delete(write.key);
    const { key, value, rank, expiresAtMs } = write;
    const space = spaces.get(write.space) ?? new MemorySpace();
    spaces.set(write.space, space);
    space.put({ key, value, rank, revision: ++revision, ...(expiresAtMs !== undefined && { expiresAtMs }) });
  };
  const sweep = (now: number): void => {
    nextSweep = now + SWEEP_EVERY_MS;
    for (const [name, space] of spaces) if (space.sweep(now).size === 0) spaces.delete(name);
  };

  return synchronousStorage("memory", () => {
    const engine: Engine = {
      get: (space, key, now) => {
        const row = live(space, now)?.get(key);
        return row && decode(row);
      },
      list: (space, query, now) => live(space, now)?.select(query).map(decode) ?? [],
      count: (space, now) => live(space, now)?.size ?? 0,
      commit: (writes, under, now) => {
        if (under && claims.get(under.name)?.token !== under.token) throw claimLost(under);
        if (!conditionsHold(writes, (space, key) => live(space, now)?.get(key)?.revision)) return false;
        for (const write of writes) apply(write);
        if (now >= nextSweep) sweep(now);
        return true;
      },
      claim: ({ name, token }) => {
        if (claims.has(name)) return false;
        claims.set(name, { token, holder: engine });
        return true;
      },
      release: ({ name }) => void claims.delete(name),
      close: () => {
        for (const [name, { holder }] of claims) if (holder === engine) claims.delete(name);
      },
    };
    return engine;
  });
};
