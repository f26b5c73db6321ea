import { join } from "node:path";
import { Readable } from "node:stream";
import * as Effect from "effect/Effect";
import * as ManagedRuntime from "effect/ManagedRuntime";
import { onTestFinished } from "vitest";
import { sqliteStorage } from "../../src/adapters/storage/sqlite/layer.js";
import { exportStore } from "../../src/adapters/storage/transfer/export.js";
import { importStore } from "../../src/adapters/storage/transfer/import.js";
import { wholeSqlite } from "../../src/adapters/storage/transfer/sqlite.js";
import { Storage } from "../../src/services/ports/storage.js";
import { scratch } from "../support/scratch.js";

export const put = (space: string, key: string, value: unknown = 1, more = {}): any => ({
  op: "put",
  space,
  key,
  value,
  ...more,
});

/** A store from both sides: through the port, as a host has it, and as a whole. */
export const bothSides = (layer, whole) => {
  const open = async () => {
    const runtime = ManagedRuntime.make<Storage, unknown>(layer());
    onTestFinished(() => runtime.dispose());
    const store = await runtime.runPromise(Storage);
    return {
      commit: (writes) => Effect.runPromise(store.commit(writes)),
      list: async (space) => (await Effect.runPromise(store.list(space))).map(({ revision, ...rest }) => rest),
      close: () => runtime.dispose(),
    };
  };
  const briefly = async (use) => {
    const host = await open();
    return use(host).finally(host.close);
  };
  return {
    name: whole.name,
    open,
    commit: (writes) => briefly((host) => host.commit(writes)),
    list: (...spaces: string[]) => briefly((host) => Promise.all(spaces.map(host.list))),
    /** `between` runs after each chunk. */
    export: async (between = async (): Promise<unknown> => undefined) => {
      let text = "";
      const write = (chunk) => {
        text += chunk;
        return between();
      };
      await exportStore(whole, write, Date.now());
      return text;
    },
    import: (input: any, replace = false) => {
      const chunks = typeof input === "string" || Buffer.isBuffer(input) ? [Buffer.from(input)] : input;
      return importStore(whole, Readable.from(chunks), { file: "backup.jsonl", replace, now: Date.now() });
    },
  };
};

export const newSqlite = (path = join(scratch(), "state", "chela.sqlite")) =>
  bothSides(() => sqliteStorage(path), wholeSqlite(path));

/** The records' lines: the header has the time, and the trailer's digest covers it. */
export const recordsIn = (text: string) => text.split("\n").slice(1, -2);
